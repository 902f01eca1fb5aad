// What the text of a path means to Windows. Nothing here looks at a disk, so every system can test it.
import { win32 } from 'node:path'

/** `\\?\C:\notes` is `C:\notes`. With a `..` it is left as it is, since that may climb from the drive to a device. */
export function withoutLongPrefix(path: string): string {
  if (/(^|[\\/])\.\.[. ]*([\\/]|$)/.test(path)) return path
  return path.replace(/^\\\\\?\\(?=[a-z]:\\)/i, '').replace(/^\\\\\?\\UNC\\/i, '\\\\')
}

/** `\\host\share` in small letters, or null for any other path. */
function shareOf(path: string): string | null {
  const [, host, share] = /^[\\/]{2}([^\\/]+)[\\/]+([^\\/]+)/.exec(withoutLongPrefix(path)) ?? []
  return host && share && !/^[.?]+$/.test(host) ? `\\\\${host}\\${share}`.toLowerCase() : null
}

/** WSL shows its files as shares, which this computer serves to itself. */
const OF_WSL = /^\\\\wsl(\$|\.localhost)\\/

/**
 * Whether a path names a device, or a network share on which none of the `named` paths lies. A mere look at a share
 * signs in to its computer with the person's login, and blocks for as long as that computer likes.
 */
export function isOffDisk(path: string, named: readonly string[] = []): boolean {
  if (!/^[\\/]([\\/]|\?\?[\\/])/.test(withoutLongPrefix(path))) return false
  const share = shareOf(path)
  return share === null || !(OF_WSL.test(share) || named.some((each) => shareOf(each) === share))
}

const DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)/i

/** The file that most programs reach by this name: Windows drops dots and spaces at the end, and `:` starts a stream. */
function plainName(name: string): string {
  if (name === '.' || name === '..') return name
  const [file = ''] = name.split(':', 1)
  let end = file.length
  while (end > 0 && '. '.includes(file.charAt(end - 1))) end--
  return file.slice(0, end)
}

function namesIn(path: string): [root: string, names: string[]] {
  const short = withoutLongPrefix(path)
  const { root } = win32.parse(short)
  return [root, short.slice(root.length).split(/[\\/]/)]
}

export function plainPath(path: string): string {
  const [root, names] = namesIn(path)
  return root + names.map(plainName).join('\\')
}

/** Whether programs differ on what a path means. Node takes such names letter for letter, and most others do not. */
export function isAmbiguous(path: string): boolean {
  return namesIn(path)[1].some((name) => name !== plainName(name) || DEVICE.test(name) || /[<>"|?*]/.test(name))
}

/** `\notes` and `/notes` start at the drive that a program works on. */
export function lacksDrive(path: string): boolean {
  return /^[\\/](?![\\/]|\?\?[\\/])/.test(path)
}

/** Where cmd.exe, and so a bridge, ends up when it is started on a share. No agent works there. */
export function isWindowsFolder(path: string): boolean {
  return /^[a-z]:\\windows\\?$/i.test(path)
}
