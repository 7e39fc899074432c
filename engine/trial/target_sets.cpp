#include "engine/trial/target_sets.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <algorithm>
#include <bit>
#include <tuple>

namespace tw {

std::string nameOf(const TargetSets& sets) {
    return concat(join(sets, "+", [](const Target& set) { return nameOf(set.isa); }), '-', nameOf(sets.front().os));
}

TargetSets parseTargetSets(std::string_view text, Os defaultOs) {
    const std::size_t dash = std::min(text.find('-'), text.size());
    TargetSets sets = transformed(split(text.substr(0, dash), '+'), [&](const std::string& name) {
        return parseTarget(concat(name, text.substr(dash)), defaultOs);
    });
    std::ranges::sort(sets, {}, [](const Target& set) {
        return std::tuple(set.lanes(), std::popcount(set.isa.features), set.isa.features);
    });
    sets.erase(std::unique(sets.begin(), sets.end()), sets.end());
    if (std::ranges::count(sets, sets.front().isArm(), &Target::isArm) != std::ssize(sets)) {
        throw InputError("bad_target",
                         concat("'", text, "' mixes x86 and ARM, which cannot share a library; export each alone."));
    }
    if (sets.size() > 1 && sets.front().isArm() && sets.front().os != Os::Linux) {
        throw InputError("bad_target", concat("Only on Linux can a library ask an ARM CPU what it has, so '", text,
                                              "' could not pick; name one set. Every Mac has dotprod."));
    }
    return sets;
}

} // namespace tw
