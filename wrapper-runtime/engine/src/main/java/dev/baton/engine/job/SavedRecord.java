package dev.baton.engine.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.ElementType;
import dev.baton.State;
import dev.baton.engine.checkpoint.Payload;
import dev.baton.engine.checkpoint.Section;
import dev.baton.engine.checkpoint.Staging;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** A record as a part of the state. Its components are saved in order, and their names and types are its shape. */
final class SavedRecord<R extends Record> implements State.Value<R>, Section {
    private static final Map<Class<?>, ElementType<?>> NUMBERS = Map.of(
            byte.class, ElementType.BYTE,
            short.class, ElementType.SHORT,
            int.class, ElementType.INT,
            long.class, ElementType.LONG,
            float.class, ElementType.FLOAT,
            double.class, ElementType.DOUBLE);

    /** Turns one type's values into bytes and back. */
    private record Codec(String shape, Encoder encoder, Decoder decoder) {}

    private interface Encoder {
        byte[] encode(Object value) throws ReflectiveOperationException;
    }

    private interface Decoder {
        Object decode(byte[] bytes) throws ReflectiveOperationException;
    }

    private final String name;

    private final Codec codec;
    private R value;

    SavedRecord(String name, R initial) {
        this.name = name;
        codec = codec(initial.getClass(), name, List.of());
        value = initial;
        // A null is better found now than at the first save.
        encoded();
    }

    private static Codec codec(Class<?> type, String path, List<Class<?>> within) {
        String shape = type.getSimpleName();
        if (type == String.class) {
            // UTF-8 would lose half of a surrogate pair.
            return new Codec(
                    shape,
                    text -> {
                        ByteBuffer bytes = ByteBuffer.allocate(2 * ((String) text).length());
                        bytes.asCharBuffer().put((String) text);
                        return bytes.array();
                    },
                    bytes -> ByteBuffer.wrap(bytes).asCharBuffer().toString());
        } else if (type == BigInteger.class) {
            return new Codec(shape, number -> ((BigInteger) number).toByteArray(), BigInteger::new);
        } else if (type == boolean.class) {
            return new Codec(shape, flag -> new byte[] {(byte) ((Boolean) flag ? 1 : 0)}, bytes -> bytes[0] != 0);
        } else if (type == char.class) {
            return new Codec(
                    shape,
                    c -> ByteBuffer.allocate(2).putChar((Character) c).array(),
                    bytes -> ByteBuffer.wrap(bytes).getChar());
        } else if (type.isEnum()) {
            List<String> names = Stream.of(type.getEnumConstants())
                    .map(constant -> ((Enum<?>) constant).name())
                    .toList();
            return new Codec(
                    "enum" + names,
                    constant -> ((Enum<?>) constant).name().getBytes(UTF_8),
                    bytes -> type.getEnumConstants()[names.indexOf(new String(bytes, UTF_8))]);
        } else if (type.isRecord() && !within.contains(type)) {
            return recordCodec(
                    type, path, Stream.concat(within.stream(), Stream.of(type)).toList());
        }
        ElementType<?> element = NUMBERS.get(type.isArray() ? type.getComponentType() : type);
        if (element == null) {
            throw new IllegalArgumentException("the state cannot hold " + path + ", which is a " + shape
                    + (type.isRecord()
                            ? " inside itself"
                            : ": use primitives, arrays of numbers, strings, enums, BigIntegers and records"));
        }
        return numberCodec(shape, element, type.isArray());
    }

    @SuppressWarnings("unchecked") // The record's component has this array type.
    private static <A> Codec numberCodec(String shape, ElementType<A> element, boolean many) {
        Encoder encoder = value -> {
            A array = many ? (A) value : element.newArray(1);
            if (!many) {
                Array.set(array, 0, value);
            }
            byte[] bytes = new byte[Math.multiplyExact(Array.getLength(array), element.bytes())];
            element.encode(array, 0, ByteBuffer.wrap(bytes));
            return bytes;
        };
        return new Codec(shape, encoder, bytes -> {
            A array = element.newArray(bytes.length / element.bytes());
            element.decode(ByteBuffer.wrap(bytes), array, 0);
            return many ? array : Array.get(array, 0);
        });
    }

    /** Each component is its length, and then its bytes. */
    private static Codec recordCodec(Class<?> type, String path, List<Class<?>> within) {
        RecordComponent[] components = type.getRecordComponents();
        List<Codec> codecs = new ArrayList<>();
        StringJoiner shape = new StringJoiner(", ", "(", ")");
        for (RecordComponent component : components) {
            component.getAccessor().setAccessible(true);
            codecs.add(codec(component.getType(), path + "." + component.getName(), within));
            shape.add(codecs.get(codecs.size() - 1).shape() + " " + component.getName());
        }
        Encoder encoder = record -> {
            ByteArrayOutputStream all = new ByteArrayOutputStream();
            for (int i = 0; i < components.length; i++) {
                Object part = components[i].getAccessor().invoke(record);
                if (part == null) {
                    throw new IllegalArgumentException(
                            "the state cannot hold " + path + "." + components[i].getName() + ", which is null");
                }
                byte[] bytes = codecs.get(i).encoder().encode(part);
                all.writeBytes(
                        ByteBuffer.allocate(Integer.BYTES).putInt(bytes.length).array());
                all.writeBytes(bytes);
            }
            return all.toByteArray();
        };
        return new Codec(shape.toString(), encoder, all -> {
            ByteBuffer rest = ByteBuffer.wrap(all);
            Object[] parts = new Object[components.length];
            for (int i = 0; i < parts.length; i++) {
                byte[] bytes = new byte[rest.getInt()];
                rest.get(bytes);
                parts[i] = codecs.get(i).decoder().decode(bytes);
            }
            Constructor<?> constructor = type.getDeclaredConstructor(
                    Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
            constructor.setAccessible(true);
            return constructor.newInstance(parts);
        });
    }

    @Override
    public R get() {
        return value;
    }

    @Override
    public void set(R newValue) {
        value = Objects.requireNonNull(newValue, () -> "the state cannot hold null as " + name);
    }

    @Override
    public String shape() {
        return "record " + codec.shape() + " " + name;
    }

    private byte[] encoded() {
        try {
            return codec.encoder().encode(value);
        } catch (ReflectiveOperationException e) {
            throw new BatonException("the record " + name + " cannot be read", e);
        }
    }

    @Override
    public void capture(Staging staging) throws IOException {
        staging.write(encoded());
    }

    @Override
    @SuppressWarnings("unchecked") // A record's class is final, so it is that of the initial value.
    public void load(Payload payload) throws IOException {
        try {
            value = (R) codec.decoder().decode(payload.readAllBytes());
        } catch (ReflectiveOperationException e) {
            throw new BatonException("the record " + name + " cannot be made again", e);
        }
    }
}
