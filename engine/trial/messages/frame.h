#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// On the wire a frame is "TWRF", the version and the kind in 2 bytes each, the payload's size in 4, and the payload.
// Numbers are little-endian. The first six bytes will never change their meaning. After them, the bytes that a pipe in
// text mode would alter are escaped, since adb on Windows has no other.
namespace tw {

/// Raise it whenever a message changes.
inline constexpr std::uint16_t protocolVersion = 15;
inline constexpr std::size_t maxPayloadBytes = std::size_t{256} << 20;

/// How often a remote runner sends an empty note, to show that it lives and to learn that its tuner does not.
inline constexpr int pulseSeconds = 5;
inline constexpr std::string_view frameMagic = "TWRF";

enum class FrameKind : std::uint16_t {
    /// A worker's first frame.
    Ready,
    Request,
    Reply,
    /// Belongs to the request in progress, and may go either way.
    Note,
    /// A request after whose job the worker prints endOfLog.
    LoggedRequest,
};

/// A job's log and its reply come through two pipes, in either order. This tells when the log is whole.
inline constexpr std::string_view endOfLog = "\x1c\x1d"
                                             "end of job\x1d\x1c";

struct Frame {
    FrameKind kind = FrameKind::Ready;
    std::string payload;
};

/// Throws WorkError if the payload is too large.
std::string framed(FrameKind kind, std::string_view payload);

/// Cuts a stream of bytes into frames.
class FrameReader {
public:
    explicit FrameReader(std::size_t largestPayload = maxPayloadBytes) : largestPayload_(largestPayload) {}

    void append(std::string_view bytes);

    /// Throws WorkError, with words to follow the peer's name, for another version or bytes that are no frame.
    std::optional<Frame> next();

private:
    std::size_t largestPayload_;
    std::string buffer_;
    bool inEscape_ = false;
};

} // namespace tw
