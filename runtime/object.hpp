// What all objects of the API share: a handle that the ICD loader can dispatch on, and reference counts.
#pragma once

#include <CL/cl.h>

#include <atomic>
#include <cstdint>
#include <utility>

namespace tuff {

/// The values are unlikely to stand in memory by chance, so a wrong handle is nearly always noticed.
enum class ObjectKind : uint32_t {
  Destroyed = 0,
  Platform = 0xC17FF001,
  Device,
  Context,
  Queue,
  Memory,
  Sampler,
  Program,
  Kernel,
  Event,
  CommandBuffer,
  MutableCommand,
};

/// What a handle points at.
struct Handle {
  /// Set once, before there is any object.
  static inline const void* dispatchTable = nullptr;

  const void* dispatch = dispatchTable;
  ObjectKind kind = ObjectKind::Destroyed;
};

/// Counts the application's references apart from Tuff's own. A new object has one of Tuff's.
class Counted {
 public:
  Counted() = default;
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  virtual ~Counted() = default;

  void retain() { counts_.fetch_add(1, std::memory_order_relaxed); }
  void release() {
    if (counts_.fetch_sub(1, std::memory_order_acq_rel) == 1) destroy();
  }

  void retainForApplication() { counts_.fetch_add(applicationUnit, std::memory_order_relaxed); }
  /// Returns false, and does nothing, if the application has no reference.
  bool releaseForApplication() {
    uint64_t counts = counts_.load(std::memory_order_relaxed);
    do {
      if (counts < applicationUnit) return false;
    } while (!counts_.compare_exchange_weak(counts, counts - applicationUnit + 1));
    if (counts < 2 * applicationUnit) applicationHasReleased();
    release();
    return true;
  }
  [[nodiscard]] cl_uint applicationCount() const { return counts_.load() / applicationUnit; }

 protected:
  virtual void applicationHasReleased() {}
  virtual void destroy() = 0;

 private:
  static constexpr uint64_t applicationUnit = uint64_t{1} << 32;
  std::atomic<uint64_t> counts_{1};
};

/// An object that the application knows by a handle of type `ApiHandle`, for which `Invalid` is the error code.
template <class ApiHandle, ObjectKind Kind, cl_int Invalid>
class Object : public Counted, public Handle {
 public:
  static constexpr ObjectKind objectKind = Kind;
  static constexpr cl_int invalidHandleCode = Invalid;

  Object() { kind = Kind; }

  [[nodiscard]] ApiHandle handle() const {
    return reinterpret_cast<ApiHandle>(const_cast<Handle*>(static_cast<const Handle*>(this)));
  }
  /// The handle, with a new reference that the application owns.
  ApiHandle giveToApplication() {
    retainForApplication();
    return handle();
  }

 protected:
  /// Called when the last reference has gone.
  virtual void dispose() { delete this; }

 private:
  void destroy() final {
    kind = ObjectKind::Destroyed;
    dispose();
  }
};

/// One of Tuff's own references.
template <class T>
class Ref {
 public:
  Ref() = default;
  Ref(T& object) : object_(&object) { object.retain(); }
  Ref(const Ref& other) : object_(other.object_) {
    if (object_) object_->retain();
  }
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_) object_->release();
  }

  /// Takes over a reference that has been counted already.
  static Ref adopt(T* object) {
    Ref reference;
    reference.object_ = object;
    return reference;
  }

  [[nodiscard]] T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  T* object_ = nullptr;
};

template <class T, class... Arguments>
Ref<T> make(Arguments&&... arguments) {
  return Ref<T>::adopt(new T(std::forward<Arguments>(arguments)...));
}

}  // namespace tuff
