/** One row of nm's. */
export interface NmSymbol {
  /** nm's letter. */
  type: string;
  name: string;
  /** With its `@` or `@@`. */
  version?: string;
  /** In bytes; 0 where the format doesn't record it. */
  size: number;
  /** Others may define it too, though its letter doesn't say so, as in Mach-O and COFF. */
  mergeable?: boolean;
}

/** Strong or weak. */
export function isReference({ type }: Pick<NmSymbol, "type">): boolean {
  return type === "U" || type === "w" || type === "v";
}

/** Only this kind extracts a member, and only this kind fails a link. */
export function isStrongReference({ type }: Pick<NmSymbol, "type">): boolean {
  return type === "U";
}

export function isGlobalDefinition({ type }: Pick<NmSymbol, "type">): boolean {
  return "ABCDGIRSTVWiuc".includes(type);
}

export function isLocalDefinition({ type }: Pick<NmSymbol, "type">): boolean {
  return "bdgrst".includes(type);
}

/** Two of these clash. Weak, unique and common definitions merge, as do the helpers that x86 compilers emit everywhere. */
export function isStrongDefinition(symbol: NmSymbol): boolean {
  return "BDGRSTi".includes(symbol.type) && !symbol.mergeable && !symbol.name.startsWith("__x86.get_pc_thunk.");
}
