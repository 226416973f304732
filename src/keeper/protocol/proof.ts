import { createHmac, timingSafeEqual } from 'node:crypto';

/** Shows knowledge of the secret without giving it away to whoever may have taken the pipe's name. */
export function prove(secret: string, role: 'keeper' | 'window', challenge: string): string {
  return createHmac('sha256', secret).update(`${role} ${challenge}`).digest('hex');
}

export function isProof(given: unknown, expected: string): boolean {
  const bytes = Buffer.from(String(given));
  return bytes.length === expected.length && timingSafeEqual(bytes, Buffer.from(expected));
}
