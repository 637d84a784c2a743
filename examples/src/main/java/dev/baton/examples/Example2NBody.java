package dev.baton.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.Baton;
import dev.baton.Source;
import java.io.IOException;
import java.io.OutputStream;

/**
 * A turning disc of stars under its own gravity, on the GPU.
 *
 * <p>Options: {@code --bodies}, {@code --steps}. Outputs: {@code bodies.bin}, with x, y, vx and vy of each body as
 * little-endian floats, and the picture {@code bodies.ppm}.
 */
public final class Example2NBody {
    static final float DT = 0.002f;
    private static final int PIXELS = 512;

    private Example2NBody() {}

    public static void main(String[] args) {
        Baton.run(args, job -> {
            int count = Options.number(job, "--bodies", 2048);
            var bodies = job.state().floats("bodies", 4L * count, index -> initial(index, count));
            var program = job.device().compile(Source.resource("nbody.cl"));
            var kick = program.kernel("kick").over(count).with(bodies, count, DT);
            var drift = program.kernel("drift").over(count).with(bodies, DT);
            job.loop(Options.number(job, "--steps", 2000), step -> {
                kick.launch();
                drift.launch();
            });
            job.output("bodies.bin").write(bodies);
            job.output("bodies.ppm").write(stream -> picture(bodies.read(), stream));
        });
    }

    /** Bodies lie as a sunflower's seeds do, and circle the centre. */
    static double initial(long index, int count) {
        long body = index / 4;
        double radius = Math.sqrt((body + 0.5) / count);
        double x = radius * StrictMath.cos(2.399963 * (double) body);
        double y = radius * StrictMath.sin(2.399963 * (double) body);
        return new double[] {x, y, -y, x}[(int) (index % 4)];
    }

    /** The square from -2 to 2, brighter where more bodies share a pixel. */
    private static void picture(float[] bodies, OutputStream stream) throws IOException {
        byte[] rgb = new byte[3 * PIXELS * PIXELS];
        for (int i = 0; i < bodies.length; i += 4) {
            int x = (int) Math.floor((2 + bodies[i]) * PIXELS / 4);
            int y = (int) Math.floor((2 - bodies[i + 1]) * PIXELS / 4);
            if (x >= 0 && x < PIXELS && y >= 0 && y < PIXELS) {
                for (int colour = 0; colour < 3; colour++) {
                    int at = 3 * (y * PIXELS + x) + colour;
                    rgb[at] = (byte) Math.min(255, (rgb[at] & 255) + 150 + 50 * colour);
                }
            }
        }
        stream.write(("P6\n" + PIXELS + " " + PIXELS + "\n255\n").getBytes(UTF_8));
        stream.write(rgb);
    }
}
