// What the keeper requires of a message's arguments. Fields that it does not know are let through.

import type { OpenRequest } from '../../core/session/backend';
import type { WindowInfo } from './protocol';

type Loose<T> = Partial<T> | null | undefined;

const isString = (value: unknown): boolean => typeof value === 'string';
const isAmount = (value: unknown): boolean => Number.isFinite(value) && Number(value) >= 0;
const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;
const isStrings = (value: unknown): boolean => Array.isArray(value) && value.every(isString);
const hasStringValues = (value: unknown): boolean => isObject(value) && isStrings(Object.values(value));

export function isWindowInfo(value: unknown): value is WindowInfo {
  const { workspace, folders, keepAliveMs, graceMs, sockets, installation } = (value as Loose<WindowInfo>) ?? {};
  return (
    isString(workspace) &&
    isStrings(folders) &&
    [keepAliveMs, graceMs].every(isAmount) &&
    hasStringValues(sockets) &&
    (installation === undefined || isStrings([installation?.directory, installation?.id]))
  );
}

export function isScreenOptions(value: unknown): boolean {
  const options = (value as Loose<OpenRequest['screen']>) ?? {};
  const { scrollbackLines, scrollbackMaxBytes, tabStopWidth, cellPixels } = options;
  return (
    [scrollbackLines, scrollbackMaxBytes, tabStopWidth, cellPixels?.width, cellPixels?.height].every(isAmount) &&
    isString(options.unicodeVersion) &&
    isObject(options.theme)
  );
}

export function isOpenRequest(value: unknown): value is OpenRequest {
  const { launch, ...request } = (value as Loose<OpenRequest>) ?? {};
  return (
    isStrings([request.folder, request.folderName, request.name ?? '', launch?.shell, launch?.directory]) &&
    [launch?.args, launch?.ptyRoots].every(isStrings) &&
    hasStringValues(launch?.env) &&
    [request.limit, request.liveElsewhere].every(isAmount) &&
    isObject(request.size) &&
    isScreenOptions(request.screen)
  );
}
