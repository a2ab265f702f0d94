#pragma once

#include <vector>

#include "runtime/context.hpp"

namespace tuff {

class Sampler final : public Object<cl_sampler, ObjectKind::Sampler, CL_INVALID_SAMPLER> {
 public:
  struct Description {
    cl_bool normalizedCoordinates;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    std::vector<cl_sampler_properties> properties;
  };

  Sampler(Context& context, Description description) : context_(context), description_(std::move(description)) {}

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] const Description& description() const { return description_; }

 private:
  Ref<Context> context_;
  Description description_;
};

}  // namespace tuff
