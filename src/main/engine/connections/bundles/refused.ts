// Why a bundle is refused, as the rest of a sentence that begins with the name of its file.
export class Refused extends Error {}

/** A stranger's text in a message: on one line, and short. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 120 ? `${text.slice(0, 120)}…` : text)
}

export function sizeWords(bytes: number): string {
  return `${Math.ceil(bytes / 1024 / 1024).toLocaleString('en')} MiB`
}
