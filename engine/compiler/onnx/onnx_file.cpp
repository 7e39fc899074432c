#include "engine/compiler/onnx/onnx_file.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <limits>

namespace tw::graph {
namespace {

namespace fs = std::filesystem;
namespace io = google::protobuf::io;
using namespace std::string_view_literals;

enum WireType { Varint = 0, Fixed64 = 1, Bytes = 2, Fixed32 = 5 };

// The way from the model to its weights: ModelProto.graph, GraphProto.initializer, TensorProto.raw_data.
constexpr std::array<std::uint32_t, 3> tagsToWeights = {7 << 3 | Bytes, 5 << 3 | Bytes, 9 << 3 | Bytes};
constexpr std::uint32_t largestKeptBytes = 1024;
constexpr int maxFields = 2'000'000;

[[noreturn]] void refuse(const fs::path& path, std::string_view problem) {
    throw InputError("bad_model", concat(path, " ", problem));
}

/// Skips by seeking, where protobuf's own adaptor would read.
class SeekingStream : public io::CopyingInputStream {
public:
    explicit SeekingStream(std::istream& file) : file_(file) {}
    int Read(void* buffer, int size) override {
        return static_cast<int>(file_.read(static_cast<char*>(buffer), size).gcount());
    }
    int Skip(int count) override { return file_.seekg(count, std::ios::cur) ? count : 0; }

private:
    std::istream& file_;
};

void appendVarint(std::string& message, std::uint64_t value) {
    std::array<std::uint8_t, 10> buffer{};
    message.append(buffer.data(), io::CodedOutputStream::WriteVarint64ToArray(value, buffer.data()));
}

/// Copies a model field by field, leaving out the weights.
class Skimmer {
public:
    Skimmer(const fs::path& path, io::CodedInputStream& input) : path_(path), input_(input) {}

    OnnxFile skim(int size) {
        file_.message = copyMessage(0, size);
        return std::move(file_);
    }

private:
    void require(bool sound) const {
        if (!sound) {
            refuseAsNoModel(path_);
        }
    }

    std::string readBytes(std::uint32_t count) {
        std::string bytes;
        require(input_.ReadString(&bytes, static_cast<int>(count)));
        return bytes;
    }

    std::string copyMessage(std::size_t depth, int end) {
        std::string message;
        while (input_.CurrentPosition() < end) {
            if (++fields_ > maxFields) {
                require(depth > 0);
                refuse(path_,
                       concat("has more than ", maxFields, " nodes, tensors and parts of them; split the model."));
            }
            const std::uint32_t tag = input_.ReadTag();
            require(tag >> 3 != 0);
            const std::uint32_t type = tag & 7;
            if (type == Bytes) {
                copyBytesField(message, tag, depth, end);
                continue;
            }
            appendVarint(message, tag);
            if (type == Varint) {
                std::uint64_t value = 0;
                require(input_.ReadVarint64(&value));
                appendVarint(message, value);
            } else {
                require(type == Fixed32 || type == Fixed64);
                message += readBytes(type == Fixed32 ? 4 : 8);
            }
        }
        require(input_.CurrentPosition() == end);
        return message;
    }

    void copyBytesField(std::string& message, std::uint32_t tag, std::size_t depth, int end) {
        std::uint32_t length = 0;
        require(input_.ReadVarint32(&length));
        const int start = input_.CurrentPosition();
        require(std::int64_t{start} + length <= end);
        const bool leadsToWeights = tag == tagsToWeights.at(depth);
        const bool isWeights = leadsToWeights && depth + 1 == tagsToWeights.size();
        if (isWeights && length > largestKeptBytes) {
            file_.weights[initializers_ - 1] = {"", start, length};
            require(input_.Skip(static_cast<int>(length)));
            return;
        }
        initializers_ += leadsToWeights && depth == 1 ? 1 : 0;
        const std::string content =
            leadsToWeights && !isWeights ? copyMessage(depth + 1, start + static_cast<int>(length)) : readBytes(length);
        appendVarint(message, tag);
        appendVarint(message, content.size());
        message += content;
    }

    const fs::path& path_;
    io::CodedInputStream& input_;
    OnnxFile file_;
    int initializers_ = 0;
    int fields_ = 0;
};

std::string_view natureOf(std::string_view head) {
    struct Signature {
        std::size_t offset;
        std::string_view bytes, nature;
    };
    static constexpr std::string_view archive = "is a compressed archive, not an ONNX model; unpack it first.";
    static constexpr auto signatures = std::to_array<Signature>({
        {0, "version https://git-lfs",
         "is a Git LFS pointer, not the model itself; run 'git lfs pull' or download the real file."},
        {0, "/annex/objects/", "is a git-annex pointer, not the model itself; run 'git annex get'."},
        {0, "PK\3\4", "is a zip archive or a PyTorch checkpoint, not an ONNX model; unpack it or export it to ONNX."},
        {0, "\x1f\x8b", archive},
        {0, "\xfd\x37zXZ", archive},
        {0, "\x28\xb5\x2f\xfd", archive},
        {257, "ustar", archive},
        {0, "\x89HDF", "is an HDF5 (Keras) file, not an ONNX model; export it to ONNX."},
        {0, "GGUF", "is a GGUF file, not an ONNX model; export the original model to ONNX."},
        {0, "SQLite format 3", "is an SQLite database, not an ONNX model; if it is a study, open it as one."},
        {0, "\x80\x02", "is a Python pickle, not an ONNX model; export it to ONNX."},
        {0, "\x80\x04", "is a Python pickle, not an ONNX model; export it to ONNX."},
        {4, "TFL3", "is a TensorFlow Lite model, not an ONNX model; convert it to ONNX."},
        {4, "ORTM", "is in ONNX Runtime's own format; use the .onnx file that it was made from."},
        {7, "\0{\""sv, "is a safetensors file, which holds weights but no graph; export the model to ONNX."},
    });
    for (const Signature& signature : signatures) {
        if (head.size() > signature.offset && head.substr(signature.offset).starts_with(signature.bytes)) {
            return signature.nature;
        }
    }
    const std::string_view text = trimmed(head.substr(head.starts_with("\xef\xbb\xbf") ? 3 : 0));
    if (text.starts_with('<')) {
        return "is an HTML or XML page, not an ONNX model; download the raw file instead of the page that shows it.";
    }
    const auto isText = [](unsigned char letter) { return letter >= ' ' || (letter >= '\t' && letter <= '\r'); };
    if (std::all_of(text.begin(), text.end(), isText)) {
        return "is a text file, not an ONNX model; give a model saved in ONNX's binary format.";
    }
    // Exporters write the IR version, field 1, first.
    if (head.starts_with('\x08')) {
        return "starts like an ONNX model but is cut short or damaged; copy, download or export it again.";
    }
    return "is not an ONNX model; give a file that was exported to ONNX.";
}

} // namespace

void refuseAsNoModel(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    std::string head(512, '\0');
    head.resize(file.read(head.data(), std::ssize(head)).gcount());
    refuse(path, natureOf(head));
}

OnnxFile readOnnxFile(const fs::path& path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (status.type() == fs::file_type::not_found) {
        refuse(path, "does not exist; check the path.");
    }
    if (!error && !fs::is_regular_file(status)) {
        refuse(path, "is a folder or a device, not a file; give the .onnx file itself.");
    }
    const std::uintmax_t size = fs::file_size(path, error);
    std::ifstream file(path, std::ios::binary);
    if (error || !file) {
        refuse(path, "cannot be read; check its permissions.");
    }
    if (size == 0) {
        refuse(path, "is empty; copy, download or export the model again.");
    }
    if (size >= static_cast<std::uintmax_t>(std::numeric_limits<int>::max())) {
        refuse(path, "is larger than the 2 GiB that an ONNX file can be; export the model with external data.");
    }
    SeekingStream stream(file);
    io::CopyingInputStreamAdaptor adaptor(&stream);
    io::CodedInputStream input(&adaptor);
    return Skimmer(path, input).skim(static_cast<int>(size));
}

} // namespace tw::graph
