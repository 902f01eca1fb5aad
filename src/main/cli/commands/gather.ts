// Collects the values of an option that may be repeated.
export const gather = (value: string, earlier: string[] = []) => [...earlier, value]
