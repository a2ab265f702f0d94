#pragma once

#include "compiler/server/serve.hpp"

namespace tuff {

CodeGenerator generatorFor(Backend backend);

}  // namespace tuff
