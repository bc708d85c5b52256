// Preloaded into Node's servers, which would otherwise listen on every interface.
import { Server } from "node:net";

const listen = Server.prototype.listen;
Server.prototype.listen = function (port, ...rest) {
  if (typeof port === "object" || typeof rest[0] === "string") return listen.call(this, port, ...rest);
  // Naming a host would make the port known only later, and callers read it at once.
  this._listen2("127.0.0.1", Number(port), 4, 511);
  const done = rest.find((argument) => typeof argument === "function");
  return done ? this.once("listening", done) : this;
};
