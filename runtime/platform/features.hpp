// The extensions and optional language features, and what each asks of a device.
#pragma once

#include <vector>

#include "runtime/device/capabilities.hpp"

namespace tuff {

std::vector<cl_name_version> platformExtensions();
std::vector<cl_name_version> deviceExtensions(const Capabilities& capabilities);
std::vector<cl_name_version> languageFeatures(const Capabilities& capabilities);

/// What the compiler is to accept for such a device.
LanguageSupport languageSupport(const Capabilities& capabilities);
/// What it accepts for any device, as the offline compiler does.
LanguageSupport fullLanguage();

}  // namespace tuff
