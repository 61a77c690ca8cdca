export { createHttpHandler, type HttpHandler } from './handler.js';
export { type HttpServer, listenHttp } from './listen.js';
