#include "backends/cuda/precompiled_file.hpp"

#include <CL/cl.h>
#include <elf.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace clutch::cuda {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view fatbin_magic = "\x50\xED\x55\xBA";

struct FatbinHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t header_size;
  uint64_t content_size;
};

bool holds(std::string_view bytes, uint64_t offset, uint64_t size) {
  return offset <= bytes.size() && size <= bytes.size() - offset;
}

template <class T>
std::optional<T> read_at(std::string_view bytes, uint64_t offset) {
  if (!holds(bytes, offset, sizeof(T))) return std::nullopt;
  T value;
  std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

bool is_cubin(std::string_view bytes) {
  return bytes.starts_with(ELFMAG) && read_at<Elf64_Half>(bytes, offsetof(Elf64_Ehdr, e_machine)) == EM_CUDA;
}

bool is_whole_cubin(std::string_view bytes) {
  const auto header = read_at<Elf64_Ehdr>(bytes, 0);
  if (!header || !holds(bytes, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr))) return false;
  for (size_t index = 0; index < header->e_shnum; ++index) {
    const auto section = read_at<Elf64_Shdr>(bytes, header->e_shoff + index * sizeof(Elf64_Shdr));
    if (!section) return false;
    // Of NVIDIA's own kinds of section, some take no room in the file.
    if (section->sh_type == SHT_PROGBITS && !holds(bytes, section->sh_offset, section->sh_size)) return false;
  }
  return true;
}

bool is_whole_fatbin(std::string_view bytes) {
  const auto header = read_at<FatbinHeader>(bytes, 0);
  return header && holds(bytes, header->header_size, header->content_size);
}

// Cuts PTX into words and single marks, and drops its comments. A directive's dot begins a word.
class Words {
 public:
  explicit Words(std::string_view text) : rest_(text) {}

  // Empty at the end.
  std::string_view next() {
    for (;;) {
      take(rest_.find_first_not_of(" \t\r\n"));
      if (rest_.starts_with("//")) {
        take_through("\n", 2);
      } else if (rest_.starts_with("/*")) {
        take_through("*/", 2);
      } else if (rest_.starts_with('"')) {
        return take_through("\"", 1);
      } else {
        return take(rest_.find_first_of("(),;[]") == 0 ? 1 : rest_.find_first_of(" \t\r\n(),;[]{}\"/.", 1));
      }
    }
  }

 private:
  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_through(std::string_view end, size_t from) {
    return take(std::min(rest_.find(end, from), rest_.size()) + end.size());
  }

  std::string_view rest_;
};

uint32_t number_in(std::string_view word) { return std::strtoul(std::string(word).c_str(), nullptr, 0); }

// Each parameter is like `.param .u64 .ptr .align 1 name` or `.param .align 8 .b8 name[24]`.
std::vector<uint32_t> read_parameter_sizes(Words& words) {
  std::vector<uint32_t> sizes;
  for (std::string_view word = words.next(); !word.empty() && word != ")"; word = words.next()) {
    if (word == ".param") sizes.push_back(0);
    if (sizes.empty()) continue;
    if (word == "[") sizes.back() *= number_in(words.next());
    const bool may_be_type = word.size() > 2 && word[0] == '.' && std::string_view("bfsu").contains(word[1]);
    if (may_be_type && sizes.back() == 0) sizes.back() = number_in(word.substr(2)) / 8;
  }
  return sizes;
}

// Reads the directives from `word` up to the body, or to the end of a declaration.
std::array<uint32_t, 3> read_required_block(std::string_view word, Words& words) {
  for (; word != ".reqntid"; word = words.next()) {
    if (word == ".pragma") {
      while (!word.empty() && word != ";") word = words.next();
    } else if (word.empty() || word == ";" || word.starts_with('{')) {
      return {};
    }
  }
  std::array<uint32_t, 3> block{1, 1, 1};
  for (uint32_t& extent : block) {
    extent = number_in(words.next());
    if (words.next() != ",") break;
  }
  return block;
}

}  // namespace

Result<std::optional<PrecompiledFile>> recognize_file(std::string_view bytes) {
  if (const bool cubin = is_cubin(bytes); cubin || bytes.starts_with(fatbin_magic)) {
    if (!(cubin ? is_whole_cubin(bytes) : is_whole_fatbin(bytes))) {
      return fail(CL_INVALID_BINARY, "the {} is cut short", cubin ? "cubin" : "fatbin");
    }
    return std::optional(PrecompiledFile{std::string(bytes)});
  }
  if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  if (Words(bytes).next() != ".version") return std::optional<PrecompiledFile>();
  PrecompiledFile file{std::string(bytes.substr(0, bytes.find('\0'))), true};
  std::erase(file.image, '\r');
  return std::optional(std::move(file));
}

Result<std::vector<Signature>> signatures_in(std::string_view ptx) {
  std::vector<Signature> kernels;
  Words words(ptx);
  for (std::string_view word = words.next(); !word.empty(); word = words.next()) {
    if (word != ".entry") continue;
    Signature kernel{std::string(words.next())};
    word = words.next();
    if (word == "(") kernel.parameter_sizes = read_parameter_sizes(words);
    kernel.required_block = read_required_block(word, words);
    if (std::ranges::count(kernel.parameter_sizes, 0U) != 0) {
      return fail(CL_INVALID_BINARY, "'{}' takes a texture, sampler or surface reference", kernel.name);
    }
    // A kernel may be declared before it is defined.
    std::erase_if(kernels, [&](const Signature& declared) { return declared.name == kernel.name; });
    kernels.push_back(std::move(kernel));
  }
  return kernels;
}

}  // namespace clutch::cuda
