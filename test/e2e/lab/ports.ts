import { connect } from 'node:net';

export const LOOPBACK = '127.0.0.1';

// Below Linux's ephemeral range, so that no outgoing connection takes a port before its server binds it.
let nextPort = 20_000;

export async function freePort(address = LOOPBACK): Promise<number> {
  for (;;) {
    const port = nextPort++;
    if (!(await isListening(port, address))) return port;
  }
}

export function isListening(port: number, address = LOOPBACK): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, address);
    socket.once('error', () => resolve(false));
    socket.once('connect', () => {
      socket.destroy();
      resolve(true);
    });
  });
}
