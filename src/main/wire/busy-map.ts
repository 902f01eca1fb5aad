// A map for what comes and goes with every call. V8 chains a Map's outgrown tables, each with the entries that it held,
// so that every finished call would be copied into the old heap. Starting a new Map now and then cuts that chain.
const DELETIONS_PER_MAP = 32

/** A loop over it may meet an entry that was deleted since the loop began, and miss one that was added. */
export class BusyMap<Key, Value> {
  #map = new Map<Key, Value>()
  #deletions = 0

  get size(): number {
    return this.#map.size
  }

  get(key: Key): Value | undefined {
    return this.#map.get(key)
  }

  set(key: Key, value: Value): void {
    this.#map.set(key, value)
  }

  delete(key: Key): boolean {
    if (!this.#map.delete(key)) return false
    if (++this.#deletions > DELETIONS_PER_MAP + 4 * this.#map.size) {
      this.#map = new Map(this.#map)
      this.#deletions = 0
    }
    return true
  }

  clear(): void {
    this.#map = new Map()
  }

  keys(): MapIterator<Key> {
    return this.#map.keys()
  }

  values(): MapIterator<Value> {
    return this.#map.values()
  }

  entries(): MapIterator<[Key, Value]> {
    return this.#map.entries()
  }
}
