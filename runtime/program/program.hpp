#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/context.hpp"

namespace tuff {

class Executable;

class Program final : public Object<cl_program, ObjectKind::Program, CL_INVALID_PROGRAM> {
 public:
  enum class Origin : uint8_t { Source, Spirv, Binary, Link };

  /// What the program was made from.
  struct Input {
    Origin origin = Origin::Source;
    std::vector<Slot> slots;
    std::string source;
    Bytes spirv;
    std::vector<SharedBinary> binaries;  ///< By slot.
  };

  /// The outcome of the last build for one device.
  struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options;
    std::string log;
    SharedBinary binary;
    std::shared_ptr<Executable> executable;
  };

  /// With a callback, the work is done in the background and its failure shows only in the status and the log.
  struct Request {
    std::vector<Slot> slots;
    std::string options;
    void(CL_CALLBACK* callback)(cl_program, void*) = nullptr;
    void* userData = nullptr;
  };

  Program(Context& context, Input input);
  ~Program() override;

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] const Input& input() const { return input_; }

  void setSpecializationConstant(uint32_t id, ByteView value);

  void build(const Request& request);
  void compile(const Request& request, std::vector<EmbeddedHeader> headers);
  /// `inputs` goes by slot.
  void link(const Request& request, std::vector<std::vector<SharedBinary>> inputs);

  [[nodiscard]] cl_build_status buildStatus(Slot slot) const;
  // These wait for a build that is in progress.
  [[nodiscard]] Build lastBuild(Slot slot) const;
  /// By slot; null where there is none. Throws CL_INVALID_PROGRAM_EXECUTABLE if there is none at all.
  [[nodiscard]] std::vector<std::shared_ptr<Executable>> executables() const;
  /// Of the kernels that every executable has, with the same arguments. Throws likewise.
  [[nodiscard]] std::vector<std::string> kernelNames() const;

  void attachKernel() { ++kernelCount_; }
  void detachKernel() { --kernelCount_; }

 private:
  using Step = std::function<BuildResult(Slot, std::string_view options, const LanguageSupport&)>;

  Step translation(BuildGoal goal, const CodeSettings& settings, std::vector<EmbeddedHeader> headers);
  void markAsBuilding(const Request& request);
  void run(const Request& request, cl_int failureCode, Step step);
  /// Returns the error code.
  cl_int runOnEachDevice(const Request& request, cl_int failureCode, const Step& step);
  [[nodiscard]] std::unique_lock<std::mutex> lockWhenIdle() const;

  Ref<Context> context_;
  Input input_;
  std::vector<SpecializationConstantInfo> settableConstants_;
  std::atomic<size_t> kernelCount_{0};

  mutable std::mutex mutex_;
  mutable std::condition_variable becameIdle_;
  bool isBuilding_ = false;
  std::vector<SpecializationConstant> constants_;
  std::vector<Build> builds_;
};

}  // namespace tuff
