#pragma once

#include <libc.h>

namespace strata::prefill {

// Which hipBLASLt solutions were fastest on one card, with one version of the library.
struct TuningTable {
  enum Status { accepted, malformed, wrong_arch, wrong_version };

  char arch[16] = {};
  int version = 0;

  Status load(const char* text, const char* runtime_arch, int runtime_version) {
    if (sscanf(text, "arch %15s version %d", arch, &version) != 2) return malformed;
    if (strcmp(arch, runtime_arch) != 0) return wrong_arch;
    return accepted;
  }
};

}  // namespace strata::prefill
