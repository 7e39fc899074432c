#include "engine/compiler/graph/stored_tensor.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <algorithm>
#include <fstream>

namespace tw::graph {
namespace {

namespace fs = std::filesystem;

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

Tensor tensorWith(const StoredTensor& stored, std::string bytes) {
    if (!stored.inNibbles) {
        return {stored, std::move(bytes)};
    }
    Tensor tensor{stored, std::string(stored.elements(), '\0')};
    const int sign = stored.type == ElementType::I8 ? 8 : 0;
    for (std::size_t index = 0; index < tensor.bytes.size(); ++index) {
        tensor.bytes[index] = static_cast<char>(((bytes[index / 2] >> index % 2 * 4 & 15) ^ sign) - sign);
    }
    return tensor;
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
    if (!tensor.isReadable()) {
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
    const std::int64_t needed = tensor.bytes();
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
    if (const auto* bytes = std::get_if<std::string>(&tensor.data)) {
        return tensorWith(tensor, *bytes);
    }
    const auto& place = std::get<FilePlace>(tensor.data);
    std::ifstream file(fileOf(place, model), std::ios::binary);
    std::string bytes(tensor.bytes(), '\0');
    // In parts, since one read of 2 GiB or more fails on some systems.
    constexpr std::int64_t part = 1 << 30;
    file.seekg(place.offset);
    for (std::int64_t at = 0; at < tensor.bytes(); at += part) {
        if (!file.read(&bytes[at], std::min(part, tensor.bytes() - at))) {
            throw InputError("bad_weights", concat("Tensor '", tensor.name, "' cannot be read from ",
                                                   fileOf(place, model), "; check that file's permissions."));
        }
    }
    return tensorWith(tensor, std::move(bytes));
}

} // namespace tw::graph
