/** Made-up values. They are put together here so that no scanner takes a test for a leak. */
export const RANDOM = ['q7Lm2', 'Xv9Rb', '4Tn8W', 'c3Kd6', 'Hs1Fy'].join('');
export const UUID = '5b0e7c1a-93d4-4f6b-8a27-c41d09e3b7f5';
export const CARD = '4'.padEnd(16, '1');
export const IBAN = ['DE89', '37040044', '0532013000'].join('');

export const toBase64 = (text: string) => Buffer.from(text).toString('base64');
export const pemLine = (edge: string) => `-----${edge} RSA PRIVATE KEY-----`;
