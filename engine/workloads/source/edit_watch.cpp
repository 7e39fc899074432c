#include "engine/workloads/source/edit_watch.h"

#include "engine/workloads/tunable.h"

namespace tw {
namespace {

Fingerprint fingerprintWithSpace(const KernelFile& kernel) {
    Fingerprint fingerprint(std::vector{kernel});
    fingerprint.setSpace(kernel);
    return fingerprint;
}

} // namespace

EditWatch::EditWatch(const KernelFile& kernel)
    : task_(kernel.task()), sizes_(kernel.sizes), files_(filesOf(kernel)), fingerprint_(fingerprintWithSpace(kernel)) {}

int EditWatch::harmlessSaves() {
    if (const std::vector<Stamp> now = stamps(); now != stamps_) {
        if (!meansTheSame()) {
            throw FilesEdited();
        }
        stamps_ = now;
        ++saves_;
    }
    return saves_;
}

std::vector<EditWatch::Stamp> EditWatch::stamps() const {
    return transformed(files_, [](const std::filesystem::path& file) {
        std::error_code absentIsAStampToo;
        return Stamp(std::filesystem::file_size(file, absentIsAStampToo),
                     std::filesystem::last_write_time(file, absentIsAStampToo));
    });
}

bool EditWatch::meansTheSame() const {
    try {
        const KernelFile now = readKernelOfTask(pathFromText(task_.spec), task_.id);
        return now.task() == task_ && now.sizes == sizes_ && filesOf(now) == files_ &&
               fingerprintWithSpace(now).changesSince(fingerprint_).empty();
    } catch (const InputError&) {
        return false;
    }
}

} // namespace tw
