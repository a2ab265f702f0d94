#pragma once

#include <list>
#include <memory>

#include "compiler/client/protocol.hpp"
#include "compiler/program/linked_program.hpp"

namespace tuff {

/// Builds programs in this process, and holds the latest executables ready for code generation. A build that fails
/// gives a reply with a log and no binary.
class Builder {
 public:
  BuildReply build(const SourceRequest& request, const std::string& workingDirectory);
  BuildReply build(const SpirvRequest& request);
  BuildReply build(const SpirRequest& request);
  BuildReply build(const LinkRequest& request);

  /// The program with this digest: one that is still held, else one made of `units`, else null if there are none.
  /// It is valid until the next call of any function here.
  LinkedProgram* program(const Digest& digest, std::span<const ProgramUnit> units = {});

 private:
  struct HeldProgram {
    Digest digest;
    std::unique_ptr<LinkedProgram> program;
  };

  ProgramBinary assemble(std::vector<ProgramUnit> units, cl_program_binary_type type);

  std::list<HeldProgram> held_;  ///< The most recently used first.
};

}  // namespace tuff
