#include "engine/toolchains/tar_archive.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <zlib.h>

#include <array>
#include <charconv>
#include <optional>

namespace tw {
namespace {

constexpr std::size_t blockBytes = 512;
constexpr std::size_t mostUnpackedBytes = std::size_t{1} << 30;

/// Where a field lies in a member's header.
struct Field {
    std::size_t offset;
    std::size_t size;

    std::string_view in(std::string_view header) const {
        const std::string_view text = header.substr(offset, size);
        return text.substr(0, text.find('\0'));
    }

    std::optional<std::size_t> numberIn(std::string_view header) const {
        const std::string_view digits = trimmed(in(header));
        std::size_t number = 0;
        const bool read = std::from_chars(digits.data(), digits.data() + digits.size(), number, 8).ec == std::errc();
        return read ? std::optional(number) : std::nullopt;
    }

    void set(std::string& header, std::size_t number) const {
        header[offset + size - 1] = '\0';
        for (std::size_t digit = size - 1; digit-- > 0; number /= 8) {
            header[offset + digit] = static_cast<char>('0' + number % 8);
        }
    }
};

constexpr Field nameField{0, 100}, modeField{100, 8}, ownerField{108, 8}, groupField{116, 8}, sizeField{124, 12},
    timeField{136, 12}, checksumField{148, 8}, typeField{156, 1}, magicField{257, 8};

std::size_t checksumOf(std::string header) {
    header.replace(checksumField.offset, checksumField.size, checksumField.size, ' ');
    std::size_t sum = 0;
    for (const char byte : header) {
        sum += static_cast<unsigned char>(byte);
    }
    return sum;
}

std::size_t padded(std::size_t size) {
    return (size + blockBytes - 1) / blockBytes * blockBytes;
}

WorkError damaged() {
    return {"bad_archive", "The output is not a whole tar archive."};
}

std::string gunzipped(std::string_view packed) {
    z_stream stream{};
    constexpr int withGzipHeader = 16;
    inflateInit2(&stream, MAX_WBITS + withGzipHeader);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
    stream.avail_in = static_cast<uInt>(packed.size());
    std::string bytes;
    int state = Z_OK;
    while (state == Z_OK && bytes.size() < mostUnpackedBytes) {
        std::array<char, 65536> buffer;
        stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
        stream.avail_out = static_cast<uInt>(buffer.size());
        state = inflate(&stream, Z_NO_FLUSH);
        bytes.append(buffer.data(), buffer.size() - stream.avail_out);
    }
    inflateEnd(&stream);
    if (state != Z_STREAM_END) {
        throw damaged();
    }
    return bytes;
}

bool namesObject(std::string_view name) {
    // macOS's tar adds a ._NAME beside each file.
    return (name.ends_with(".o") || name.ends_with(".obj")) && !name.substr(name.rfind('/') + 1).starts_with("._");
}

/// GNU and POSIX archives give a long name in a member of its own, before the one that it belongs to.
std::string longNameIn(std::string_view type, std::string_view contents) {
    if (type == "L") {
        return std::string(contents.substr(0, contents.find('\0')));
    }
    constexpr std::string_view key = " path=";
    const std::size_t at = type == "x" ? contents.find(key) : std::string_view::npos;
    if (at == std::string_view::npos) {
        return {};
    }
    contents.remove_prefix(at + key.size());
    return std::string(contents.substr(0, contents.find('\n')));
}

} // namespace

std::string tarOf(const std::vector<std::string>& objects) {
    std::string archive;
    for (std::size_t index = 0; index < objects.size(); ++index) {
        std::string header = concat(index, ".o");
        header.resize(blockBytes);
        modeField.set(header, 0644);
        for (const Field& field : {ownerField, groupField, timeField}) {
            field.set(header, 0);
        }
        sizeField.set(header, objects[index].size());
        header[typeField.offset] = '0';
        header.replace(magicField.offset, magicField.size, concat("ustar", '\0', "00"));
        checksumField.set(header, checksumOf(header));
        archive += header + objects[index];
        archive.resize(padded(archive.size()));
    }
    return archive.append(2 * blockBytes, '\0');
}

std::vector<std::string> objectsInTar(std::string_view archive) {
    const std::string unpacked = archive.starts_with("\x1f\x8b") ? gunzipped(archive) : std::string(archive);
    std::vector<std::string> objects;
    std::string longName;
    for (std::string_view rest = unpacked; !rest.empty() && rest.front() != '\0';) {
        const std::string_view header = rest.substr(0, blockBytes);
        if (header.size() < blockBytes || checksumField.numberIn(header) != checksumOf(std::string(header))) {
            throw damaged();
        }
        rest.remove_prefix(blockBytes);
        const std::size_t size = sizeField.numberIn(header).value_or(0);
        if (padded(size) > rest.size()) {
            throw damaged();
        }
        const std::string_view type = typeField.in(header);
        if ((type.empty() || type == "0") && namesObject(longName.empty() ? nameField.in(header) : longName)) {
            objects.emplace_back(rest.substr(0, size));
        }
        longName = longNameIn(type, rest.substr(0, size));
        rest.remove_prefix(padded(size));
    }
    if (objects.empty()) {
        throw WorkError("bad_archive", "The tar archive holds no file whose name ends in .o or .obj.");
    }
    return objects;
}

} // namespace tw
