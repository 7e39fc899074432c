#include "engine/trial/messages/frame.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/trial/messages/wire.h"

#include <algorithm>
#include <utility>

namespace tw {
namespace {

constexpr std::size_t headerBytes = 12;
constexpr char escape = '\x1b';
constexpr char escapedBit = 0x40;

/// Line ends, the end of a text file on Windows, and the escape itself.
constexpr bool needsEscape(char byte) {
    return byte == '\n' || byte == '\r' || byte == '\x1a' || byte == escape;
}
static_assert(!needsEscape(static_cast<char>(protocolVersion)), "Skip this version: older programs must read it.");

[[noreturn]] void refuseBytes() {
    throw WorkError("bad_message", "sent something other than Tunewright's messages");
}

} // namespace

std::string framed(FrameKind kind, std::string_view payload) {
    if (payload.size() > maxPayloadBytes) {
        throw WorkError("message_too_large", concat("A message of ", payload.size() >> 20, " MiB is over the limit of ",
                                                    maxPayloadBytes >> 20, " MiB; send fewer kernels at once."));
    }
    WireWriter header;
    header(protocolVersion, static_cast<std::uint16_t>(kind), static_cast<std::uint32_t>(payload.size()));
    std::string frame(frameMagic);
    frame.reserve(headerBytes + payload.size() + payload.size() / 32);
    for (std::string_view rest : {std::string_view(header.bytes), payload}) {
        while (!rest.empty()) {
            const auto plain = static_cast<std::size_t>(std::ranges::find_if(rest, needsEscape) - rest.begin());
            frame += rest.substr(0, plain);
            if (plain < rest.size()) {
                frame += {escape, static_cast<char>(rest[plain] ^ escapedBit)};
            }
            rest.remove_prefix(std::min(plain + 1, rest.size()));
        }
    }
    return frame;
}

void FrameReader::append(std::string_view bytes) {
    while (!bytes.empty()) {
        if (std::exchange(inEscape_, false)) {
            buffer_ += static_cast<char>(bytes.front() ^ escapedBit);
            bytes.remove_prefix(1);
        }
        const std::size_t plain = bytes.find(escape);
        buffer_ += bytes.substr(0, plain);
        inEscape_ = plain != std::string_view::npos;
        bytes.remove_prefix(inEscape_ ? plain + 1 : bytes.size());
    }
}

std::optional<Frame> FrameReader::next() {
    const std::string_view bytes = buffer_;
    if (!frameMagic.starts_with(bytes.substr(0, frameMagic.size()))) {
        refuseBytes();
    }
    if (bytes.size() < headerBytes) {
        return std::nullopt;
    }
    std::uint16_t version = 0;
    std::uint16_t kind = 0;
    std::uint32_t size = 0;
    WireReader(bytes.substr(frameMagic.size()))(version, kind, size);
    if (version != protocolVersion) {
        throw WorkError("wrong_version", concat("is from another version of Tunewright (it speaks protocol ", version,
                                                ", not ", protocolVersion, ")"));
    }
    if (kind > static_cast<std::uint16_t>(FrameKind::LoggedRequest) || size > largestPayload_) {
        refuseBytes();
    }
    if (bytes.size() < headerBytes + size) {
        return std::nullopt;
    }
    Frame frame{static_cast<FrameKind>(kind), std::string(bytes.substr(headerBytes, size))};
    buffer_.erase(0, headerBytes + size);
    return frame;
}

} // namespace tw
