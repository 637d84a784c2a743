package dev.baton.device;

import dev.baton.Api;
import java.util.List;

/** The numbers that a client gives GPUs, as far as they can be told from the drivers. */
public final class BoincNumbers {
    private BoincNumbers() {}

    /**
     * A card's number within its vendor: its CUDA ordinal if it has one, else its place among that vendor's cards.
     *
     * @param cards all the cards, from {@link DeviceRule#cards}
     * @param index the card's index among them
     */
    public static int of(List<List<DeviceInfo>> cards, int index) {
        String type = cards.get(index).get(0).type();
        return cards.get(index).stream()
                .filter(view -> view.api() == Api.CUDA)
                .mapToInt(DeviceInfo::index)
                .findFirst()
                .orElse((int) cards.subList(0, index).stream()
                        .filter(card -> card.get(0).type().equals(type))
                        .count());
    }
}
