package dev.baton.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Collects samples by row and column, and prints their medians as Markdown. */
final class Table {
    private final Map<String, Map<String, List<Double>>> rows = new LinkedHashMap<>();
    private final Set<String> columns = new LinkedHashSet<>();

    synchronized void add(String row, String column, double sample) {
        columns.add(column);
        rows.computeIfAbsent(row, name -> new HashMap<>())
                .computeIfAbsent(column, name -> new ArrayList<>())
                .add(sample);
    }

    void print(String title) {
        System.out.println("\n| " + title + " | " + String.join(" | ", columns) + " |");
        System.out.println("| --- ".repeat(columns.size() + 1) + "|");
        rows.forEach((row, cells) -> System.out.println(columns.stream()
                .map(column -> cells.containsKey(column) ? median(cells.get(column)) : "")
                .collect(Collectors.joining(" | ", "| " + row + " | ", " |"))));
    }

    private static String median(List<Double> samples) {
        double[] sorted =
                samples.stream().mapToDouble(Double::doubleValue).sorted().toArray();
        double median = (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
        return new BigDecimal(median)
                .round(new MathContext(median < 1000 ? 3 : 4))
                .toPlainString();
    }
}
