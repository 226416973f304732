import type { Socket } from 'node:net';
import {
  createMessageConnection,
  Message,
  type MessageConnection,
  SocketMessageReader,
  SocketMessageWriter,
} from 'vscode-jsonrpc/node';

/** The one header in use, Content-Length, takes about 25 bytes. */
const MAX_HEADER_BYTES = 1024;

/** Private fields of vscode-jsonrpc's reader. The test of oversized messages fails if an upgrade moves them. */
interface ReaderState {
  /** -1 between messages. */
  nextMessageLength: number;
  buffer: { numberOfBytes: number };
}

/**
 * JSON-RPC on a socket, which is destroyed at the first message that is malformed or too large.
 * vscode-jsonrpc by itself would buffer any length and read on after an error.
 */
export function createLink(socket: Socket, maxMessageBytes = Infinity): MessageConnection {
  const drop = (): void => void socket.destroy();
  const reader = new SocketMessageReader(socket);
  // The reader would otherwise re-arm a timer for ever after half a message.
  reader.partialMessageTimeout = 0;

  const listen = reader.listen.bind(reader);
  reader.listen = (deliver): ReturnType<typeof listen> => {
    const listening = listen((message) => {
      if (Message.isRequest(message) || Message.isNotification(message) || Message.isResponse(message))
        deliver(message);
      else drop();
    });
    socket.on('data', () => {
      const { nextMessageLength, buffer } = reader as unknown as ReaderState;
      if (nextMessageLength < 0 ? buffer.numberOfBytes > MAX_HEADER_BYTES : nextMessageLength > maxMessageBytes) drop();
    });
    return listening;
  };

  const writer = new SocketMessageWriter(socket);
  // The library's own `write` takes a turn of the event loop and two system calls for each message. In a flood a turn
  // is several milliseconds of parsing. This one never rejects: the close that follows a failure reports it.
  writer.write = (message): Promise<void> => {
    const body = JSON.stringify(message);
    const framed = `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
    return new Promise((resolve) => socket.write(framed, (error) => resolve(error ? drop() : undefined)));
  };

  const link = createMessageConnection(reader, writer);
  link.onError(drop);
  // Disposing is what rejects the requests that are still waiting.
  link.onClose(() => link.dispose());
  return link;
}
