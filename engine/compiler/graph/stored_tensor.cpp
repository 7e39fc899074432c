#include "engine/compiler/graph/stored_tensor.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <fstream>
#include <limits>

namespace tw::graph {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "Tensors are copied from files as they are.");

float fromHalf(std::uint64_t bits) {
    const int exponent = static_cast<int>(bits >> 10 & 31);
    const auto fraction = static_cast<float>(bits & 1023);
    float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    if (exponent == 31) {
        magnitude = fraction == 0 ? std::numeric_limits<float>::infinity() : std::numeric_limits<float>::quiet_NaN();
    }
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

std::int64_t bytesIn(const StoredTensor& tensor) {
    return elementsOf(tensor.shape) * static_cast<std::int64_t>(bytesOf(tensor.type));
}

fs::path resolved(const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

bool contains(const fs::path& folder, const fs::path& file) {
    const fs::path relative = file.lexically_relative(folder);
    return !relative.empty() && *relative.begin() != "..";
}

/// The model's folder and, if the model is a link, that of each file that it leads through.
std::vector<fs::path> foldersOf(fs::path model) {
    constexpr std::size_t mostLinks = 40;
    std::vector<fs::path> folders;
    for (std::error_code noLink; !noLink && folders.size() <= mostLinks;) {
        folders.push_back(model.parent_path());
        model = folders.back() / fs::read_symlink(model, noLink);
    }
    return folders;
}

/// A download cache keeps the weights beside its link to the model. A link that a user made has them beside its target.
fs::path fileOf(const FilePlace& place, const fs::path& model) {
    if (place.location.empty()) {
        return model;
    }
    const fs::path location = pathFromText(place.location);
    for (const fs::path& folder : foldersOf(model)) {
        if (std::error_code ignored; fs::exists(folder / location, ignored)) {
            return folder / location;
        }
    }
    return model.parent_path() / location;
}

/// Download caches make both the model and its weights links into one other folder, so that folder counts too.
bool linksOutside(const fs::path& file, const fs::path& model) {
    const fs::path target = resolved(file);
    return std::ranges::none_of(foldersOf(model), [&](const fs::path& folder) {
        return contains(resolved(folder.empty() ? "." : folder), target);
    });
}

} // namespace

bool staysInFolder(std::string_view location) {
    std::string path(location);
    std::replace(path.begin(), path.end(), '\\', '/');
    const std::vector<std::string> parts = split(path, '/');
    return !parts.front().empty() && path.find(':') == std::string::npos &&
           std::find(parts.begin(), parts.end(), "..") == parts.end();
}

std::optional<std::string> problemWith(const StoredTensor& tensor, const fs::path& model) {
    if (bytesOf(tensor.type) == 0) {
        return concat("Tensor '", tensor.name, "' is ", longNameOf(tensor.type),
                      ", which cannot be read; export the model in float32.");
    }
    if (std::holds_alternative<std::monostate>(tensor.data)) {
        return concat("Tensor '", tensor.name, "' has no dense values in ", model,
                      "; export the model with its weights.");
    }
    const auto* place = std::get_if<FilePlace>(&tensor.data);
    if (place == nullptr) {
        return std::nullopt;
    }
    const fs::path file = fileOf(*place, model);
    const std::string subject = concat("Tensor '", tensor.name, "' is stored in ", file);
    std::error_code error;
    const auto available = static_cast<std::int64_t>(fs::file_size(file, error));
    if (error) {
        return concat(subject, ", which is missing; put that file beside the model.");
    }
    if (!place->location.empty() && linksOutside(file, model)) {
        return concat(subject, ", which links outside the model's folder; copy the file itself beside the model.");
    }
    const std::int64_t needed = bytesIn(tensor);
    if (place->length != 0 && place->length != needed) {
        return concat(subject, " as ", place->length, " bytes, but its shape needs ", needed,
                      "; export the model again.");
    }
    if (needed > available - place->offset) {
        return concat(subject, ", which is cut short at ", available, " bytes; copy or download that file again.");
    }
    return std::nullopt;
}

Tensor load(const StoredTensor& tensor, const fs::path& model) {
    if (const auto problem = problemWith(tensor, model)) {
        throw InputError("bad_weights", *problem);
    }
    if (const auto* held = std::get_if<Tensor>(&tensor.data)) {
        return *held;
    }
    const auto& place = std::get<FilePlace>(tensor.data);
    std::ifstream file(fileOf(place, model), std::ios::binary);
    file.seekg(place.offset);
    Tensor result{tensor.type, tensor.shape};
    withListFor(tensor.type, [&](auto list) { (result.*list).reserve(elementsOf(tensor.shape)); });
    constexpr std::int64_t chunkBytes = 1 << 20;
    std::string chunk;
    for (std::int64_t left = bytesIn(tensor); left > 0; left -= chunkBytes) {
        chunk.resize(std::min(left, chunkBytes));
        if (!file.read(chunk.data(), std::ssize(chunk))) {
            throw InputError("bad_weights", concat("Tensor '", tensor.name, "' cannot be read from ",
                                                   fileOf(place, model), "; check that file's permissions."));
        }
        appendBytes(result, chunk);
    }
    return result;
}

void appendBytes(Tensor& tensor, std::string_view bytes) {
    const std::size_t width = bytesOf(tensor.type);
    for (; bytes.size() >= width; bytes.remove_prefix(width)) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, bytes.data(), width);
        appendBits(tensor, bits);
    }
}

void appendBits(Tensor& tensor, std::uint64_t bits) {
    switch (tensor.type) {
    case ElementType::F32:
        tensor.floats.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
        break;
    case ElementType::BF16:
        tensor.floats.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16)));
        break;
    case ElementType::F16:
        tensor.floats.push_back(fromHalf(bits));
        break;
    case ElementType::F64:
        tensor.doubles.push_back(std::bit_cast<double>(bits));
        break;
    default:
        tensor.integers.push_back(wrapped(static_cast<std::int64_t>(bits), tensor.type));
    }
}

} // namespace tw::graph
