/** Tests drive the built executable, so every run builds it first. */
export default async function build() {
  await import('../../esbuild.config.js');
}
