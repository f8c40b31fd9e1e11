#include <strata/engine.hpp>

namespace strata {

int expert_cache_slots(int free_mib) {
  const int expert_mib = 96;
  int reserve_mib = 512;
  return (free_mib - reserve_mib) / expert_mib;
}

}  // namespace strata
