#include "engine/trial/npy.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>
#include <limits>
#include <memory>
#include <sstream>

namespace tw {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

/// Such as "f4", in NumPy's spelling.
std::string codeOf(ElementType type) {
    return concat(nameOf(type).front(), bytesOf(type));
}

class NpyReader {
public:
    NpyReader(std::unique_ptr<std::istream> input, std::uintmax_t size, std::string subject)
        : subject_(std::move(subject)), input_(std::move(input)), left_(size) {
        dictionary_ = takeDictionary();
        readType();
        readShape();
    }

    const TensorType& header() const { return header_; }

    Tensor array() {
        const std::size_t width = bytesOf(header_.type);
        std::string bytes = take(header_.elements() * width);
        for (char* element = bytes.data(); bigEndian_ && element != bytes.data() + bytes.size(); element += width) {
            std::reverse(element, element + width);
        }
        return {header_, valueOf("fortran_order").starts_with("True") ? rowMajor(bytes) : std::move(bytes)};
    }

private:
    [[noreturn]] void refuse(std::string_view fault) const {
        throw InputError("bad_npy", concat(subject_, " ", fault, "; write it with numpy.save."));
    }

    std::string take(std::size_t size) {
        std::string bytes(size <= left_ ? size : 0, '\0');
        if (size > left_ || !input_->read(bytes.data(), static_cast<std::streamsize>(size))) {
            refuse("is cut short");
        }
        left_ -= size;
        return bytes;
    }

    std::string takeDictionary() {
        const std::string start = take(std::min<std::uintmax_t>(left_, magic.size()));
        if (start != magic) {
            refuse(start.starts_with("PK") ? "is an archive (.npz), not one array" : "is not a .npy file");
        }
        const char version = take(2).front();
        if (version < 1 || version > 3) {
            refuse("is of an unknown version of the .npy format");
        }
        const std::string lengthBytes = take(version == 1 ? 2 : 4);
        std::uint32_t length = 0;
        std::memcpy(&length, lengthBytes.data(), lengthBytes.size());
        std::string dictionary = take(length);
        std::ranges::replace(dictionary, '"', '\'');
        return dictionary;
    }

    /// The rest of the dictionary, from the key's value on.
    std::string_view valueOf(std::string_view key) const {
        const std::size_t colon = dictionary_.find(':', dictionary_.find(concat("'", key, "'")));
        if (colon == std::string::npos) {
            refuse(concat("has a damaged header, without '", key, "'"));
        }
        return trimmed(std::string_view(dictionary_).substr(colon + 1));
    }

    void readType() {
        const std::string_view value = valueOf("descr");
        const std::string_view code = value.starts_with('\'') && value.size() > 2 ? value.substr(2, 3) : "";
        bigEndian_ = value.starts_with("'>");
        for (int type = 0; type <= static_cast<int>(ElementType::U64); ++type) {
            header_.type = static_cast<ElementType>(type);
            if (code == codeOf(header_.type) + "'" || (code == "b1'" && header_.type == ElementType::U8)) {
                return;
            }
        }
        header_.type = ElementType::F16;
        if (code != "f2'") {
            refuse("holds neither floats of up to 64 bits nor integers: convert it with astype");
        }
    }

    void readShape() {
        const std::string_view value = valueOf("shape");
        const std::size_t end = value.find(')');
        if (!value.starts_with('(') || end == std::string_view::npos) {
            refuse("has a damaged shape");
        }
        auto bytes = static_cast<double>(bytesOf(header_.type));
        for (const std::string& part : split(value.substr(1, end - 1), ',')) {
            const std::string_view digits = trimmed(part);
            if (digits.empty()) {
                continue;
            }
            std::int64_t& size = header_.shape.emplace_back(-1);
            std::from_chars(digits.data(), digits.data() + digits.size(), size);
            if (size < 0 || size > std::numeric_limits<std::int64_t>::max() / 16) {
                refuse("has a damaged shape");
            }
            bytes *= static_cast<double>(size);
        }
        if (!(bytes <= static_cast<double>(left_))) {
            refuse("is cut short");
        }
    }

    std::string rowMajor(const std::string& columnMajor) const {
        const std::size_t width = bytesOf(header_.type);
        std::string bytes(columnMajor.size(), '\0');
        for (std::size_t from = 0; from < bytes.size() / width; ++from) {
            std::size_t to = 0;
            std::size_t rest = from;
            for (const std::size_t size : header_.shape) {
                to = to * size + rest % size;
                rest /= size;
            }
            std::memcpy(&bytes[to * width], &columnMajor[from * width], width);
        }
        return bytes;
    }

    std::string subject_;
    std::unique_ptr<std::istream> input_;
    std::uintmax_t left_ = 0;
    std::string dictionary_;
    TensorType header_;
    bool bigEndian_ = false;
};

NpyReader npyReaderOf(const std::filesystem::path& file) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(file, error);
    auto input = error ? nullptr : std::make_unique<std::ifstream>(file, std::ios::binary);
    if (!input || !input->is_open()) {
        throw InputError("unreadable_file", concat("'", file, "' cannot be read; check its path and permissions."));
    }
    return {std::move(input), size, concat("'", file, "'")};
}

} // namespace

TensorType readNpyHeader(const std::filesystem::path& file) {
    return npyReaderOf(file).header();
}

Tensor readNpy(const std::filesystem::path& file) {
    return npyReaderOf(file).array();
}

Tensor parseNpy(const std::string& bytes, const std::string& subject) {
    return NpyReader(std::make_unique<std::istringstream>(bytes), bytes.size(), subject).array();
}

std::string npyBytes(const TensorType& header, std::span<const std::byte> values) {
    std::string dictionary = concat("{'descr': '<", codeOf(header.type), "', 'fortran_order': False, 'shape': (");
    for (const std::int64_t size : header.shape) {
        dictionary += concat(size, ", ");
    }
    dictionary += "), }";
    // The values start at a multiple of 64 bytes.
    constexpr std::size_t preamble = 10;
    dictionary.append(63 - (preamble + dictionary.size()) % 64, ' ') += '\n';
    return concat(magic, '\1', '\0', static_cast<char>(dictionary.size() % 256),
                  static_cast<char>(dictionary.size() / 256), dictionary,
                  std::string_view(reinterpret_cast<const char*>(values.data()), values.size()));
}

} // namespace tw
