#include "ui/precision/mix_selection.h"

namespace tw::ui {

MixSelection::MixSelection(const StudyData* data, QObject* parent) : QObject(parent), data_(data) {
    connect(data, &StudyData::mixesChanged, this, &MixSelection::changed);
}

const MixResults* MixSelection::results() const {
    const std::optional<MixResults>& mixes = data_->mixes();
    return mixes ? &*mixes : nullptr;
}

std::optional<std::size_t> MixSelection::position() const {
    const MixResults* shown = results();
    if (shown == nullptr || shown->search.mixes.empty()) {
        return std::nullopt;
    }
    const bool holds = search_ == shown->search.key && picked_ < shown->search.mixes.size();
    return holds ? picked_ : shown->chosen.value_or(shown->search.fastestWithin(shown->maxError));
}

std::int64_t MixSelection::number() const {
    const std::optional<std::size_t> shown = position();
    return shown ? static_cast<std::int64_t>(*shown) + 1 : 0;
}

void MixSelection::pick(std::int64_t number) {
    if (results() != nullptr && number > 0) {
        search_ = results()->search.key;
        picked_ = static_cast<std::size_t>(number - 1);
        emit changed();
    }
}

} // namespace tw::ui
