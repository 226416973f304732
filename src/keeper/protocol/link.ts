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
  const write = writer.write.bind(writer);
  // A failed write is reported by the close that follows. `sendRequest` would leave it unhandled.
  writer.write = (message): Promise<void> => write(message).catch(drop);

  const link = createMessageConnection(reader, writer);
  link.onError(drop);
  // Disposing is what rejects the requests that are still waiting.
  link.onClose(() => link.dispose());
  return link;
}
