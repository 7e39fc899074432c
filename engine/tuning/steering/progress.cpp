#include "engine/tuning/steering/progress.h"

#include <array>

namespace tw {

std::string_view nameOf(Activity activity) {
    constexpr std::array names = {"starting", "searching", "verifying", "waiting", "paused", "disk_full"};
    return names.at(static_cast<std::size_t>(activity));
}

} // namespace tw
