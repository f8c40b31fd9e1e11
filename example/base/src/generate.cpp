// Usage: strata [TUNING-TABLE ARCH], where ARCH is what the card would call itself.
#include <libc.h>
#include <strata/engine.hpp>
#include <strata/version.hpp>

int main(int argc, char** argv) {
  printf("strata %s: %d experts cached\n", STRATA_VERSION, strata::expert_cache_slots(16384));
  if (argc == 3) strata::prefill::load_tuning(argv[1], argv[2]);

  const int q4_k = 12;
  if (!strata::prefill::run(512, q4_k, nullptr)) return 1;
  return 0;
}
