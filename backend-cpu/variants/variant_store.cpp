#include "backend-cpu/variants/variant_store.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "backend-cpu/loader/perf_map.hpp"
#include "support/clock.hpp"
#include "support/log.hpp"
#include "support/serialize.hpp"

namespace tuff::cpu {
namespace {

VariantCode withoutObject(VariantCode code) {
  code.object = Bytes();
  return code;
}

}  // namespace

Assumptions factsOf(const Launch& launch, const KernelInfo& kernel) {
  const NDRange& range = launch.range;
  Assumptions facts{.hasSmallIds = true,
                    .hasSmallBuffers = launch.largestArgument <= smallBufferLimit,
                    .distinctArguments = launch.distinctArguments};
  bool groupsAreAlike = kernel.observesWorkGroups;
  for (unsigned dimension = 0; dimension < range.dimensions; ++dimension) {
    facts.hasSmallIds &=
        range.offset[dimension] + range.globalSize[dimension] < smallIdLimit && range.offset[dimension] < smallIdLimit;
    groupsAreAlike = groupsAreAlike && range.globalSize[dimension] % range.localSize[dimension] == 0;
  }
  if (groupsAreAlike) facts.localSize = range.localSize;
  return facts;
}

ArgumentField readField(ArgumentField field, ByteView arguments) {
  field.value = 0;
  std::memcpy(&field.value, &arguments[field.offset], field.size);
  return field;
}

bool holds(const Assumptions& assumed, const Assumptions& facts, ByteView arguments) {
  return (assumed.localSize[0] == 0 || assumed.localSize == facts.localSize) &&
         (!assumed.hasSmallIds || facts.hasSmallIds) && (!assumed.hasSmallBuffers || facts.hasSmallBuffers) &&
         (assumed.distinctArguments & ~facts.distinctArguments) == 0 &&
         std::ranges::all_of(assumed.knownFields,
                             [&](const ArgumentField& field) { return readField(field, arguments) == field; });
}

Variant::Variant(VariantRequest request, VariantCode code, uint64_t compileNanoseconds)
    : request(std::move(request)),
      object(code.object, entryName),
      code(withoutObject(std::move(code))),
      compileNanoseconds(compileNanoseconds) {}

bool Variant::serves(const Launch& launch, const Assumptions& facts) const {
  // Streaming would be right for a far smaller launch too, but would push its results out of the cache.
  const bool isLargeEnough = !code.streamsStores || product(launch.range.globalSize) >= request.itemCount / 2;
  return isLargeEnough && holds(request.assumptions, facts, launch.arguments);
}

VariantStore::~VariantStore() {
  for (const Variant* variant = newest_; variant != nullptr;) delete std::exchange(variant, variant->older);
}

const Variant* VariantStore::find(const VariantRequest& request) const {
  const Variant* variant = newest_;
  while (variant != nullptr && variant->request != request) variant = variant->older;
  return variant;
}

const Variant& VariantStore::compile(const VariantRequest& request) {
  if (const Variant* loaded = find(request)) return *loaded;
  const uint64_t start = hostNanoseconds();
  const Bytes code = generateCode(*program_, kernel_, Backend::Cpu, serialize(request));
  return add(request, code, hostNanoseconds() - start);
}

const Variant* VariantStore::loadCached(const VariantRequest& request) {
  if (const Variant* loaded = find(request)) return loaded;
  const std::optional<Bytes> code = cachedCode(*program_, kernel_, Backend::Cpu, serialize(request));
  return code ? &add(request, *code, 0) : nullptr;
}

const Variant& VariantStore::add(const VariantRequest& request, ByteView code, uint64_t compileNanoseconds) {
  auto* variant = new Variant(request, deserialize<VariantCode>(code), compileNanoseconds);
  variant->older = newest_;
  while (!newest_.compare_exchange_weak(variant->older, variant)) {
  }
  ++count_;
  nameForPerf(variant->object, kernel_.name);
  if (logIsOn())
    log("{}: a variant with {} took {:.1f} ms", kernel_.name, describe(variant->code.gang), compileNanoseconds * 1e-6);
  return *variant;
}

}  // namespace tuff::cpu
