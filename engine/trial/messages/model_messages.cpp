#include "engine/trial/messages/model_messages.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <fstream>

namespace tw {

std::filesystem::path copyModelInto(const std::filesystem::path& folder, const PeerModel& model) {
    // By streams, since the copy of a read-only file must not be one.
    const auto copy = [](const std::filesystem::path& from, const std::filesystem::path& to) {
        std::error_code ignored;
        std::filesystem::create_directories(to.parent_path(), ignored);
        std::ofstream out(to, std::ios::binary);
        if (!(out << std::ifstream(from, std::ios::binary).rdbuf()).flush()) {
            throw WorkError("cannot_write",
                            concat("The model cannot be copied to ", to.parent_path(), "; check the free space."));
        }
    };
    for (const auto& [location, file] : model.weightFiles) {
        copy(file, folder / pathFromText(location));
    }
    std::filesystem::path file = folder / "tunewright-copy.onnx";
    copy(model.file, file);
    return file;
}

} // namespace tw
