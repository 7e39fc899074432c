#include "ui/precision/mix_box.h"

#include "ui/common/widgets.h"
#include "ui/models/study_data.h"

#include <utility>

namespace tw::ui {

MixBox::MixBox(const StudyData* data, const char* object) : data_(data) {
    named(this, object, "Mix of precisions");
    setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(data, &StudyData::mixesChanged, this, &MixBox::refill);
    refill();
}

std::optional<std::int64_t> MixBox::mix() const {
    return currentData().isValid() ? std::optional<std::int64_t>(currentData().toLongLong()) : std::nullopt;
}

void MixBox::choose(std::optional<std::int64_t> mix) {
    setCurrentIndex(std::max(0, mix ? findData(qlonglong{*mix}) : 0));
}

void MixBox::refill() {
    const MixResults results = data_->mixes().value_or(MixResults());
    const std::optional<std::int64_t> before =
        std::exchange(search_, results.search.key) == results.search.key ? mix() : std::nullopt;
    const auto titleOf = [&](std::size_t position) { return qtText(results.search.captionOf(position)); };
    clear();
    addItem(results.chosen ? titleOf(*results.chosen) + " · chosen" : "Float32, until a mix is chosen");
    for (std::size_t position = 0; position < results.search.mixes.size(); ++position) {
        if (position != results.chosen) {
            addItem(titleOf(position), static_cast<qlonglong>(position) + 1);
        }
    }
    choose(before);
}

} // namespace tw::ui
