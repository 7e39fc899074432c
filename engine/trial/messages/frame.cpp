#include "engine/trial/messages/frame.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/trial/messages/wire.h"

namespace tw {
namespace {

constexpr std::size_t headerBytes = 12;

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
    return concat(frameMagic, header.bytes, payload);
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
    if (kind > static_cast<std::uint16_t>(FrameKind::Note) || size > largestPayload_) {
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
