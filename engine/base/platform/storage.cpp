#include "engine/base/platform/host.h"
#include "engine/base/platform/system.h"
#include "engine/base/text.h"

#include <algorithm>
#include <array>

namespace tw {
namespace {

namespace fs = std::filesystem;

bool isPresent(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

/// Clients name their folders "Dropbox", "Dropbox (Acme)", "OneDrive - Acme" and so on.
bool hasSyncedName(const fs::path& folder) {
    constexpr std::array<std::string_view, 11> names = {"Dropbox",          "OneDrive",     "Google Drive", "My Drive",
                                                        "iCloud Drive",     "iCloudDrive",  "Nextcloud",    "ownCloud",
                                                        "Mobile Documents", "CloudStorage", "Box Sync"};
    const std::string name = pathText(folder.filename());
    return std::ranges::any_of(names, [&](std::string_view known) {
        return name == known || name.starts_with(concat(known, " (")) || name.starts_with(concat(known, " - "));
    });
}

/// Dropbox, Syncthing, Resilio and Google Drive leave these at the top of what they keep.
bool hasSyncMarker(const fs::path& folder) {
    constexpr std::array markers = {".dropbox.cache", ".stfolder", ".sync/ID", ".tmp.drivedownload"};
    return std::ranges::any_of(markers, [&](const char* marker) { return isPresent(folder / marker); });
}

} // namespace

Storage storageOf(const fs::path& path) {
    std::error_code error;
    fs::path place = fs::weakly_canonical(fs::absolute(path, error), error);
    if (error) {
        place = fs::absolute(path, error);
    }
    fs::path nearestPresent;
    for (;; place = place.parent_path()) {
        if (hasSyncedName(place) || hasSyncMarker(place)) {
            return Storage::Synced;
        }
        if (nearestPresent.empty() && isPresent(place)) {
            nearestPresent = place;
        }
        if (!place.has_relative_path()) {
            break;
        }
    }
    return !nearestPresent.empty() && isOnNetwork(nearestPresent) ? Storage::Network : Storage::Local;
}

} // namespace tw
