#include "engine/toolchains/programs/output_digest.h"

#include "engine/base/text.h"

#include <QFile>

#include <algorithm>
#include <utility>

namespace tw {
namespace {

constexpr std::size_t digestedStartBytes = std::size_t{1} << 20;

} // namespace

std::string OutputDigest::differenceFrom(const OutputDigest& baseline) const {
    if (size == baseline.size && start == baseline.start && hash == baseline.hash) {
        return {};
    }
    const auto same = static_cast<std::size_t>(std::ranges::mismatch(start, baseline.start).in1 - start.begin());
    return concat("differs from the baseline's ", same < digestedStartBytes ? "at byte " : "beyond byte ", same,
                  size == baseline.size ? "" : concat(", and has ", size, " bytes in place of ", baseline.size));
}

void OutputDigester::add(std::string_view bytes) {
    const std::size_t kept = std::min(bytes.size(), digestedStartBytes - digest_.start.size());
    digest_.size += std::ssize(bytes);
    digest_.start += bytes.substr(0, kept);
    hash_.addData(QByteArrayView(bytes.substr(kept)));
}

OutputDigest OutputDigester::finish() {
    digest_.hash = hash_.result();
    return std::move(digest_);
}

std::optional<OutputDigest> digestOfFile(const std::filesystem::path& file) {
    QFile input(file);
    if (std::error_code absent; !std::filesystem::is_regular_file(file, absent) || !input.open(QIODevice::ReadOnly)) {
        return std::nullopt;
    }
    OutputDigester digester;
    for (QByteArray piece = input.read(1 << 16); !piece.isEmpty(); piece = input.read(1 << 16)) {
        digester.add({piece.constData(), static_cast<std::size_t>(piece.size())});
    }
    return digester.finish();
}

} // namespace tw
