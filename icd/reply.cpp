#include "icd/reply.hpp"

#include <cstring>

namespace tuff {

void Reply::announce(size_t answerSize) const {
  require(!target || answerSize <= capacity, CL_INVALID_VALUE, "the answer has {} bytes, and there is room for {}",
          answerSize, capacity);
  if (size) *size = answerSize;
}

void Reply::bytes(const void* answer, size_t answerSize) const {
  announce(answerSize);
  if (target && answerSize > 0) std::memcpy(target, answer, answerSize);
}

void Reply::text(std::string_view answer) const {
  announce(answer.size() + 1);
  if (!target) return;
  char* characters = static_cast<char*>(target);
  characters[answer.copy(characters, answer.size())] = '\0';
}

void failForQuery(cl_uint name) { fail(CL_INVALID_VALUE, "there is no query {:#x}", name); }

std::string joinNames(std::span<const cl_name_version> entries) {
  std::string names;
  for (const cl_name_version& entry : entries) names.append(names.empty() ? "" : " ").append(entry.name);
  return names;
}

}  // namespace tuff
