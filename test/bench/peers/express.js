// Reads the body and answers. It keeps nothing.
import { serve } from './shared.js';

serve();
