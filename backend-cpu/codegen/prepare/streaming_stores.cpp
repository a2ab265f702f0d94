#include "backend-cpu/codegen/prepare/streaming_stores.hpp"

#include <llvm/IR/IRBuilder.h>

#include "backend-cpu/codegen/prepare/alias_scopes.hpp"
#include "backend-cpu/codegen/widen/access_groups.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

/// Results of this size would leave the cache before anything reads them.
constexpr uint64_t streamingBytes = 16 << 20;

}  // namespace

void chooseStreaming(Function& kernel, const VariantRequest& request, VariantCode& code) {
  const auto stores = findWriteOnlyStores(kernel, request.assumptions.distinctArguments);
  for (const Instruction* store : stores) code.profile.streamableBytes += elementSize(*store);
  const bool overflowsCache = code.profile.streamableBytes * request.itemCount >= streamingBytes;
  code.streamsStores = !stores.empty() && overflowsCache != request.invertsStreaming;
  if (!code.streamsStores) return;
  LLVMContext& context = kernel.getContext();
  MDNode* yes = MDNode::get(context, ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), 1)));
  for (Instruction* store : stores) store->setMetadata(LLVMContext::MD_nontemporal, yes);
}

void fenceStreamingStores(Function& entry) {
  for (BasicBlock& block : entry)
    if (isa<ReturnInst>(block.getTerminator()))
      IRBuilder<>(block.getTerminator()).CreateFence(AtomicOrdering::SequentiallyConsistent);
}

}  // namespace tuff::cpu
