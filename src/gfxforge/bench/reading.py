"""`inspect` of a fat library, against LLVM's lister."""
