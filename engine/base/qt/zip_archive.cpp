#include "engine/base/qt/zip_archive.h"

#include "engine/base/error.h"

#include <QFile>
#include <QScopeGuard>
#include <zlib.h>

#include <algorithm>
#include <cstring>

namespace tw {
namespace {

/// The offsets are those of PKWARE's APPNOTE, section 4.3.
class ZipReader {
public:
    ZipReader(const std::filesystem::path& path, const std::string& remedy)
        : path_(path), remedy_(remedy), file_(path) {
        if (std::error_code ignored;
            !std::filesystem::is_regular_file(path, ignored) || !file_.open(QIODevice::ReadOnly)) {
            throw InputError("unreadable_file", concat("'", path, "' cannot be read; check its path and permissions."));
        }
        size_ = static_cast<std::uint64_t>(file_.size());
    }

    std::vector<ZipMember> members() {
        const std::string directory = readDirectory();
        std::vector<ZipMember> members;
        for (std::string_view rest = directory; !rest.empty();) {
            const Entry entry = takeEntry(rest);
            members.push_back({entry.name, contentsOf(entry)});
        }
        return members;
    }

private:
    struct Entry {
        std::string name;
        std::uint64_t method = 0, checksum = 0, packedSize = 0, size = 0, offset = 0;
    };

    [[noreturn]] void refuse(std::string_view fault) const {
        throw InputError("bad_archive", concat("'", path_, "' ", fault, "; ", remedy_, "."));
    }

    void requireSound(bool sound) const {
        if (!sound) {
            refuse("is damaged or cut short");
        }
    }

    std::string read(std::uint64_t offset, std::uint64_t count) {
        requireSound(offset <= size_ && count <= size_ - offset && file_.seek(static_cast<qint64>(offset)));
        std::string bytes(count, '\0');
        requireSound(file_.read(bytes.data(), std::ssize(bytes)) == std::ssize(bytes));
        return bytes;
    }

    std::string_view part(std::string_view bytes, std::size_t offset, std::size_t count) const {
        requireSound(offset + count <= bytes.size());
        return bytes.substr(offset, count);
    }

    std::uint64_t number(std::string_view bytes, std::size_t offset, std::size_t width) const {
        std::uint64_t value = 0;
        std::memcpy(&value, part(bytes, offset, width).data(), width);
        return value;
    }

    std::string readDirectory() {
        constexpr std::size_t locatorBytes = 20, endBytes = 22, longestComment = 0xffff;
        const std::uint64_t tailBytes = std::min<std::uint64_t>(size_, locatorBytes + endBytes + longestComment);
        const std::string tail = read(size_ - tailBytes, tailBytes);
        const std::size_t end = tail.rfind("PK\5\6");
        if (end == std::string::npos) {
            const std::string start = read(0, std::min<std::uint64_t>(size_, 6));
            refuse(start.starts_with("PK") ? "is damaged or cut short"
                   : start == "\x93NUMPY"  ? "is one array (.npy), not an archive"
                                           : "is not a zip archive");
        }
        if (end >= locatorBytes && part(tail, end - locatorBytes, 4) == "PK\6\7") {
            const std::string wideEnd = read(number(tail, end - locatorBytes + 8, 8), 56);
            return read(number(wideEnd, 48, 8), number(wideEnd, 40, 8));
        }
        return read(number(tail, end + 16, 4), number(tail, end + 12, 4));
    }

    Entry takeEntry(std::string_view& rest) const {
        constexpr std::size_t fixedBytes = 46;
        requireSound(rest.starts_with("PK\1\2"));
        if (number(rest, 8, 2) % 2 == 1) {
            refuse("is encrypted");
        }
        const std::size_t nameBytes = number(rest, 28, 2), extraBytes = number(rest, 30, 2);
        Entry entry{.name = std::string(part(rest, fixedBytes, nameBytes)),
                    .method = number(rest, 10, 2),
                    .checksum = number(rest, 16, 4),
                    .packedSize = number(rest, 20, 4),
                    .size = number(rest, 24, 4),
                    .offset = number(rest, 42, 4)};
        widen(entry, part(rest, fixedBytes + nameBytes, extraBytes));
        rest.remove_prefix(part(rest, 0, fixedBytes + nameBytes + extraBytes + number(rest, 32, 2)).size());
        return entry;
    }

    /// The extra field of zip64 has the numbers that do not fit their own places.
    void widen(Entry& entry, std::string_view extras) const {
        while (extras.size() >= 4) {
            const std::string_view field = part(extras, 4, number(extras, 2, 2));
            std::size_t next = 0;
            for (std::uint64_t* value : {&entry.size, &entry.packedSize, &entry.offset}) {
                if (number(extras, 0, 2) == 1 && *value == 0xffff'ffff) {
                    *value = number(field, 8 * next++, 8);
                }
            }
            extras.remove_prefix(4 + field.size());
        }
    }

    std::string contentsOf(const Entry& entry) {
        constexpr std::size_t fixedBytes = 30;
        if (entry.method != 0 && entry.method != Z_DEFLATED) {
            refuse("is compressed in another way than by deflating");
        }
        // Members that overlap would let a small file fill the memory.
        requireSound(entry.packedSize <= size_ - packedSoFar_);
        packedSoFar_ += entry.packedSize;
        const std::string header = read(entry.offset, fixedBytes);
        std::string bytes =
            read(entry.offset + fixedBytes + number(header, 26, 2) + number(header, 28, 2), entry.packedSize);
        if (entry.method == Z_DEFLATED) {
            bytes = inflated(bytes, entry.size);
        }
        requireSound(bytes.size() == entry.size &&
                     crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) == entry.checksum);
        return bytes;
    }

    /// In pieces, since zlib counts in 32 bits and the size that the archive states may be wrong.
    std::string inflated(std::string& packed, std::uint64_t size) const {
        constexpr std::size_t pieceBytes = 1 << 18;
        z_stream stream{};
        if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) {
            throw std::bad_alloc();
        }
        const auto release = qScopeGuard([&stream] { inflateEnd(&stream); });
        std::string bytes;
        std::size_t consumed = 0;
        for (int status = Z_OK; status != Z_STREAM_END;) {
            const std::size_t offered = std::min(pieceBytes, packed.size() - consumed), before = bytes.size();
            bytes.resize(before + pieceBytes);
            stream.next_in = reinterpret_cast<Bytef*>(packed.data() + consumed);
            stream.avail_in = static_cast<uInt>(offered);
            stream.next_out = reinterpret_cast<Bytef*>(bytes.data() + before);
            stream.avail_out = pieceBytes;
            status = inflate(&stream, Z_NO_FLUSH);
            consumed += offered - stream.avail_in;
            bytes.resize(bytes.size() - stream.avail_out);
            requireSound((status == Z_OK || status == Z_STREAM_END) && bytes.size() <= size);
        }
        return bytes;
    }

    const std::filesystem::path& path_;
    const std::string& remedy_;
    QFile file_;
    std::uint64_t size_ = 0;
    std::uint64_t packedSoFar_ = 0;
};

} // namespace

std::vector<ZipMember> readZipArchive(const std::filesystem::path& file, const std::string& remedy) {
    return ZipReader(file, remedy).members();
}

} // namespace tw
