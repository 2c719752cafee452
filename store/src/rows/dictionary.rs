//! Most metrics take few values, so each is formatted or stored once.

const MOST_VALUES: usize = 2048;
const SLOT_BITS: u32 = 14;

/// A column as its distinct values, and for each row the place of its own among them.
pub(super) struct Dictionary {
    pub values: Vec<f64>,
    pub indices: Vec<u32>,
}

impl Dictionary {
    /// None if the values are too many to gain by it.
    pub fn of(column: &[f64]) -> Option<Self> {
        if column
            .first()
            .is_some_and(|first| column.iter().all(|value| value.to_bits() == first.to_bits()))
        {
            return Some(Self { values: vec![column[0]], indices: vec![0; column.len()] });
        }
        const VACANT: u16 = u16::MAX;
        // A general hash map takes three times as long as these slots.
        let mut slots = [VACANT; 1 << SLOT_BITS];
        let (mut values, mut indices) = (Vec::<f64>::new(), vec![0; column.len()]);
        for (place, &value) in indices.iter_mut().zip(column) {
            let bits = value.to_bits();
            let mut slot = ((bits ^ bits >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15)
                >> (64 - SLOT_BITS)) as usize;
            while values.get(usize::from(slots[slot])).is_some_and(|known| known.to_bits() != bits)
            {
                slot = (slot + 1) % slots.len();
            }
            if slots[slot] == VACANT {
                if values.len() == MOST_VALUES {
                    return None;
                }
                slots[slot] = values.len() as u16;
                values.push(value);
            }
            *place = slots[slot].into();
        }
        Some(Self { values, indices })
    }
}
