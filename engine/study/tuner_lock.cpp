#include "engine/study/tuner_lock.h"

#include "engine/base/error.h"
#include "engine/base/platform/links.h"
#include "engine/base/text.h"
#include "engine/study/database.h"

namespace tw {
namespace {

namespace fs = std::filesystem;

fs::path lockFileOf(fs::path study) {
    return study += "-lock";
}

} // namespace

TunerLock::TunerLock(const fs::path& study) : file_(lockFileOf(study)) {
    std::error_code error;
    if (isLink(file_) || (fs::is_regular_file(file_, error) && fs::file_size(file_, error) > 0)) {
        throw InputError("study_inaccessible",
                         concat("'", file_, "' is in the way of the study's lock; move it, or name another study."));
    }
    // The file may be deleted by its last holder between our opening and our locking it.
    while (!database_ || database_->hasMoved()) {
        bool locked = false;
        try {
            database_ = std::make_unique<Database>(file_, Database::Access::Create);
            locked = database_->tryScript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE", 500);
        } catch (const InputError&) {
            throw InputError("study_inaccessible", concat("The study '", study,
                                                          "' cannot be written; name one in a folder that exists and "
                                                          "that you may write to."));
        }
        if (!locked) {
            throw InputError("study_in_use", concat("Another tuner is already running on the study '", study,
                                                    "'; wait for it, stop it, or name another study."));
        }
    }
}

TunerLock::~TunerLock() {
    // POSIX lets the file go while it is locked, which is safest; Windows only once nobody has it open.
    std::error_code error;
    if (!fs::remove(file_, error)) {
        database_.reset();
        fs::remove(file_, error);
    }
}

void TunerLock::knock(const fs::path& study) {
    std::error_code ignored;
    fs::last_write_time(lockFileOf(study), fs::file_time_type::clock::now(), ignored);
}

fs::file_time_type TunerLock::lastKnock(const fs::path& study) {
    std::error_code ignored;
    return fs::last_write_time(lockFileOf(study), ignored);
}

bool TunerLock::isHeld(const fs::path& study) {
    try {
        return !Database(lockFileOf(study), Database::Access::ReadOnly).tryScript("PRAGMA user_version", 0);
    } catch (const Error&) {
        return false;
    }
}

} // namespace tw
