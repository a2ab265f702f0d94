#include "backend-cpu/codegen/widen/shuffles.hpp"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace tuff::cpu {
namespace {

unsigned lengthOf(const Value* vector) { return cast<FixedVectorType>(vector->getType())->getNumElements(); }

Value* concatenate(IRBuilderBase& builder, ArrayRef<Value*> vectors) {
  return vectors.size() == 1 ? vectors[0] : concatenateVectors(builder, vectors);
}

/// Narrow elements leave room in a register for the whole transposition to be one shuffle. Wider ones are halved
/// repeatedly, which takes n log n two-register shuffles rather than n squared.
bool goesByHalves(ArrayRef<Value*> vectors) {
  return vectors.size() % 2 == 0 && vectors[0]->getType()->getScalarSizeInBits() * vectors.size() > 32;
}

}  // namespace

Values splitFields(IRBuilderBase& builder, ArrayRef<Value*> pieces) {
  const unsigned count = pieces.size();
  const unsigned lanes = lengthOf(pieces[0]);
  if (count == 1) return Values(pieces);
  Values fields(count);
  if (!goesByHalves(pieces)) {
    Value* all = concatenate(builder, pieces);
    for (unsigned field = 0; field < count; ++field)
      fields[field] = builder.CreateShuffleVector(all, createStrideMask(field, count, lanes));
    return fields;
  }
  for (unsigned parity = 0; parity < 2; ++parity) {
    Values half;
    for (unsigned piece = 0; piece < count; piece += 2)
      half.push_back(builder.CreateShuffleVector(pieces[piece], pieces[piece + 1], createStrideMask(parity, 2, lanes)));
    half = splitFields(builder, half);
    for (unsigned field = 0; field < count / 2; ++field) fields[2 * field + parity] = half[field];
  }
  return fields;
}

Values joinFields(IRBuilderBase& builder, ArrayRef<Value*> fields) {
  const unsigned count = fields.size();
  const unsigned lanes = lengthOf(fields[0]);
  if (count == 1) return Values(fields);
  if (!goesByHalves(fields))
    return regroup(
        builder, builder.CreateShuffleVector(concatenate(builder, fields), createInterleaveMask(lanes, count)), lanes);

  std::array<Values, 2> halves;
  for (unsigned field = 0; field < count; ++field) halves[field % 2].push_back(fields[field]);
  for (Values& half : halves) half = joinFields(builder, half);
  const SmallVector<int, 16> alternating = createInterleaveMask(lanes, 2);
  Values pieces;
  for (const auto [even, odd] : zip_equal(halves[0], halves[1]))
    for (const unsigned start : {0U, lanes})
      pieces.push_back(builder.CreateShuffleVector(even, odd, ArrayRef(alternating).slice(start, lanes)));
  return pieces;
}

Values regroup(IRBuilderBase& builder, ArrayRef<Value*> vectors, unsigned length) {
  const unsigned given = lengthOf(vectors[0]);
  Values results;
  for (unsigned start = 0; start < vectors.size() * given; start += length) {
    Value* covering = concatenate(builder, vectors.slice(start / given, divideCeil(start % given + length, given)));
    const bool fits = lengthOf(covering) == length;
    results.push_back(fits ? covering
                           : builder.CreateShuffleVector(covering, createSequentialMask(start % given, length, 0)));
  }
  return results;
}

Value* shiftLanes(IRBuilderBase& builder, Value* vector, Value* filler, unsigned distance) {
  return builder.CreateShuffleVector(filler, vector,
                                     createSequentialMask(lengthOf(vector) - distance, lengthOf(vector), 0));
}

Value* scanLanes(IRBuilderBase& builder, Value* vector, Value* identity, function_ref<Value*(Value*, Value*)> combine) {
  for (unsigned distance = 1; distance < lengthOf(vector); distance *= 2)
    vector = combine(shiftLanes(builder, vector, identity, distance), vector);
  return vector;
}

}  // namespace tuff::cpu
