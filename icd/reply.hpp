#pragma once

#include <initializer_list>
#include <span>
#include <string_view>
#include <type_traits>

#include "icd/api_call.hpp"

namespace tuff {

/// Where the answer to a query goes.
struct Reply {
  size_t capacity = 0;
  void* target = nullptr;
  size_t* size = nullptr;

  template <class T>
  void value(std::type_identity_t<T> answer) const {
    bytes(&answer, sizeof answer);
  }
  template <class T>
  void list(std::span<const std::type_identity_t<T>> answers) const {
    bytes(answers.data(), answers.size_bytes());
  }
  void text(std::string_view answer) const;

  template <class T>
  void handle(const T& object) const {
    value<const void*>(object.handle());
  }
  template <class T>
  void handleOrNull(const T* object) const {
    value<const void*>(object ? object->handle() : nullptr);
  }

  /// Checks and reports the size of an answer that the caller then writes, unless `target` is null.
  void announce(size_t answerSize) const;
  void bytes(const void* answer, size_t answerSize) const;
};

[[noreturn]] void failForQuery(cl_uint name);

/// The names, separated by spaces.
std::string joinNames(std::span<const cl_name_version> entries);

/// A clGet...Info function.
template <class ApiHandle, class Answer>
cl_int apiQuery(ApiHandle handle, cl_uint name, const Reply& reply, Answer answer,
                const char* function = __builtin_FUNCTION()) {
  return apiCall(handle, [&](auto& object) { answer(object, name, reply); }, function);
}

}  // namespace tuff
