// The copies and fills that several entry points share. Each checks its arguments.
#pragma once

#include "icd/regions.hpp"

namespace tuff {

/// Copies between the host and a memory object, whose side `access` describes.
void addHostTransfer(Job& job, Access access, const Place& inMemory, const Place& onHost, const Size3& extent);

void addBufferCopy(Job& job, cl_mem source, cl_mem target, size_t sourceOffset, size_t targetOffset, size_t size);
void addRectangleCopy(Job& job, cl_mem source, cl_mem target, const Rectangle& sourceRectangle,
                      const Rectangle& targetRectangle, const size_t* region);
void addBufferFill(Job& job, cl_mem buffer, const void* pattern, size_t patternSize, size_t offset, size_t size);

void addImageCopy(Job& job, cl_mem source, cl_mem target, const size_t* sourceOrigin, const size_t* targetOrigin,
                  const size_t* region);
void addImageToBufferCopy(Job& job, cl_mem image, cl_mem buffer, const size_t* origin, const size_t* region,
                          size_t offset);
void addBufferToImageCopy(Job& job, cl_mem buffer, cl_mem image, size_t offset, const size_t* origin,
                          const size_t* region);
void addImageFill(Job& job, cl_mem image, const void* color, const size_t* origin, const size_t* region);

void addSharedMemoryCopy(Job& job, void* target, const void* source, size_t size);
void addSharedMemoryFill(Job& job, void* target, const void* pattern, size_t patternSize, size_t size);

}  // namespace tuff
