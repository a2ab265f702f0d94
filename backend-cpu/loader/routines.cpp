#include "backend-cpu/loader/routines.hpp"

#include <cmath>
#include <cstring>
#include <utility>

// The compiler's support library has these, and no header declares them.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
__int128 __divti3(__int128, __int128);
__int128 __modti3(__int128, __int128);
unsigned __int128 __udivti3(unsigned __int128, unsigned __int128);
unsigned __int128 __umodti3(unsigned __int128, unsigned __int128);
#ifdef __x86_64__
float __extendhfsf2(_Float16);
double __extendhfdf2(_Float16);
_Float16 __truncsfhf2(float);
_Float16 __truncdfhf2(double);
#endif
}
// NOLINTEND(bugprone-reserved-identifier)

namespace tuff::cpu {

void* findRoutine(std::string_view name) {
#define TUFF_ROUTINE(routine) {#routine, reinterpret_cast<void*>(&::routine)}
#define TUFF_MATH_ROUTINES(routine) TUFF_ROUTINE(routine), TUFF_ROUTINE(routine##f)
  // Only routines whose results are exactly specified, so that no result depends on the C library.
  const std::pair<std::string_view, void*> routines[] = {
      TUFF_ROUTINE(memcpy),        TUFF_ROUTINE(memmove),         TUFF_ROUTINE(memset),
      TUFF_MATH_ROUTINES(ceil),    TUFF_MATH_ROUTINES(floor),     TUFF_MATH_ROUTINES(trunc),
      TUFF_MATH_ROUTINES(rint),    TUFF_MATH_ROUTINES(nearbyint), TUFF_MATH_ROUTINES(roundeven),
      TUFF_MATH_ROUTINES(round),   TUFF_MATH_ROUTINES(fma),       TUFF_MATH_ROUTINES(fmod),
      TUFF_MATH_ROUTINES(fmin),    TUFF_MATH_ROUTINES(fmax),      TUFF_MATH_ROUTINES(ldexp),
      TUFF_MATH_ROUTINES(frexp),   TUFF_ROUTINE(__divti3),        TUFF_ROUTINE(__modti3),
      TUFF_ROUTINE(__udivti3),     TUFF_ROUTINE(__umodti3),
#ifdef __x86_64__
      TUFF_ROUTINE(__extendhfsf2), TUFF_ROUTINE(__extendhfdf2),   TUFF_ROUTINE(__truncsfhf2),
      TUFF_ROUTINE(__truncdfhf2),
#endif
  };
#undef TUFF_MATH_ROUTINES
#undef TUFF_ROUTINE
  for (const auto& [routineName, address] : routines)
    if (routineName == name) return address;
  return nullptr;
}

}  // namespace tuff::cpu
