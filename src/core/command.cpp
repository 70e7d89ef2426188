#include "core/command.hpp"

#include "core/queue.hpp"

namespace clutch {
namespace {

Result<backend::Place> locate(Command& command, const Region& region, const backend::Extent& size, Intent intent) {
  Device& device = command.queue->device();
  backend::Place place{device.memory_owner(), region.offset, region.row_pitch, region.slice_pitch};
  if (region.memory != nullptr) {
    if (intent == Intent::overwrite && !region.is_contiguous(size)) intent = Intent::modify;
    TRY(const backend::Address base, command.use(*region.memory, region.span(size), device.domain(), intent));
    place.address += base;
  } else if (auto svm = command.queue->context().svm().find(reinterpret_cast<const void*>(region.offset))) {
    if (!svm->shared) place.owner = nullptr;
    command.svm.push_back(std::move(svm));
  } else {
    place.owner = nullptr;
  }
  return place;
}

}  // namespace

Result<void> Command::copy(const Region& to, const Region& from, const backend::Extent& size) {
  if (size[0] == 0) return {};
  backend::Copy copy{.size = size};
  TRY(copy.from, locate(*this, from, size, Intent::read));
  TRY(copy.to, locate(*this, to, size, Intent::overwrite));
  // A program may read a buffer into the very host memory that the buffer uses, or write it from there.
  if (copy.to.address != copy.from.address) work = copy;
  return {};
}

Result<void> Command::fill(const Region& to, const backend::Extent& size, std::span<const std::byte> pattern) {
  if (size[0] == 0) return {};
  backend::Fill fill{.size = size, .pattern_size = static_cast<uint32_t>(pattern.size())};
  std::ranges::copy(pattern, fill.pattern.begin());
  TRY(fill.to, locate(*this, to, size, Intent::overwrite));
  if (fill.to.owner == nullptr && queue->device().domain() != host_domain) {
    return fail(CL_INVALID_VALUE, "the device cannot fill memory that is not an SVM allocation");
  }
  work = fill;
  return {};
}

Result<backend::Address> Command::use(Memory& memory, ByteRange range, Domain domain, Intent intent) {
  accesses.push_back({Ref(&memory), memory.in_storage(range), domain, intent});
  return memory.address(domain);
}

bool Command::has_its_bytes() const {
  return std::ranges::all_of(accesses, [](const Access& access) {
    const Storage& storage = access.memory->storage();
    return !storage.is_tracked() || access.intent == Intent::overwrite ||
           storage.is_current(access.domain, access.range);
  });
}

void Command::release_resources() {
  work.reset();
  host_call = nullptr;
  accesses.clear();
  dependencies.clear();
  svm.clear();
  executable.reset();
  prints = false;
}

}  // namespace clutch
