package dev.baton.engine.job;

import dev.baton.ElementType;
import dev.baton.State;
import dev.baton.engine.checkpoint.Payload;
import dev.baton.engine.checkpoint.Section;
import dev.baton.engine.checkpoint.Staging;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;

/** The kinds of state that live in the Java heap. */
final class HostSections {
    private HostSections() {}

    static <A> Section array(String name, A array) {
        ElementType<A> type = ElementType.of(array);
        int length = Array.getLength(array);
        return new Section() {
            @Override
            public String shape() {
                return "host array " + type + "[" + length + "] " + name;
            }

            @Override
            public long expectedBytes() {
                return (long) length * type.bytes();
            }

            @Override
            public void capture(Staging staging) {
                for (int done = 0; done < length; ) {
                    ByteBuffer room = staging.claim((long) (length - done) * type.bytes());
                    type.encode(array, done, room);
                    done += room.remaining() / type.bytes();
                }
            }

            @Override
            public void load(Payload payload) throws IOException {
                for (int done = 0; done < length; ) {
                    ByteBuffer part = payload.next();
                    type.decode(part, array, done);
                    done += part.remaining() / type.bytes();
                }
            }
        };
    }

    static Section bytes(String name, State.Saver saver, State.Loader loader) {
        return new Section() {
            @Override
            public String shape() {
                return "bytes " + name;
            }

            @Override
            public void capture(Staging staging) throws IOException {
                saver.save(new DataOutputStream(staging));
            }

            @Override
            public void load(Payload payload) throws IOException {
                loader.load(new DataInputStream(payload));
            }
        };
    }
}
